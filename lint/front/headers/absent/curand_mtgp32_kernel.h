// Clang's wrapper includes this header, which a toolkit without cuRAND lacks.
