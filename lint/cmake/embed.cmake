# Writes FILES, relative to ROOT, into OUTPUT as the table that lint/support/embedded.h declares.
set(text "#include \"lint/support/embedded.h\"\nconst EmbeddedFile embedded_files[] = {\n")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} hex HEX)
  file(SIZE ${ROOT}/${name} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND text "{\"${name}\", \"${bytes}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}{0, 0, 0}};\n")
