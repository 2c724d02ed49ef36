#compdef cudalint
# Zsh completion. The commands, options and rules come from cudalint itself, so they are never out of date.

local program=${~words[1]} line action
local -a commands command rules specs match mbegin mend
commands=(${(f)"$($program --help | sed -nE 's/^  ([a-z]+)  +/\1:/p')"})
rules=(${(f)"$($program explain | cut -d ' ' -f 1)"})
if ((CURRENT > 2 && ${commands[(I)${(b)words[2]}:*]})); then
    command=($words[2])
    shift words
    ((CURRENT--))
elif ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command commands
fi

for line in ${(f)"$($program $command --help)"}; do
    [[ $line =~ '^ +(-., )?(--[a-z-]+) ([^ ]*) +(.*)' ]] || continue
    case $match[3] in
    RULES) action="_sequence compadd - $rules" ;;
    FORMAT | WHEN) action="(${${match[4]//,/}// or / })" ;;
    DIR*) action='_files -/' ;;
    FILE) action=_files ;;
    *) action=' ' ;;
    esac
    specs+=("*$match[2]${match[3]:+=}[${match[4]//[][]/}]${match[3]:+:$match[3]:$action}")
done
[[ $command == explain ]] && specs+=("*:rule:($rules)") || specs+=('*:file:_files')
_arguments $specs
