# Fish completion. The commands, options and rules come from cudalint itself, so they are never out of date.

function __cudalint_rules
    cudalint explain | string replace -r ' +' \t
end

# Adds the options in the help of a command, or of none, under a condition.
function __cudalint_add_options -a condition command
    for line in (cudalint $command --help)
        set -l parts (string match -r '^ +(?:-., )?--([a-z-]+) (\S*) +(.*)' -- $line); or continue
        set -l value
        switch $parts[3]
            case RULES
                set value -x -a '(__fish_complete_list , __cudalint_rules)'
            case FORMAT WHEN
                set value -x -a (string replace -ra ',| or ' ' ' -- $parts[4])
            case FILE 'DIR*'
                set value -r
            case '?*'
                set value -x
        end
        complete -c cudalint -n $condition -l $parts[2] -d $parts[4] $value
    end
end

set -l commands
for line in (cudalint --help)
    set -l parts (string match -r '^  ([a-z]+)  +(.*)' -- $line); or continue
    set -a commands $parts[2]
    complete -c cudalint -n __fish_use_subcommand -a $parts[2] -d $parts[3]
    __cudalint_add_options "__fish_seen_subcommand_from $parts[2]" $parts[2]
end
__cudalint_add_options "not __fish_seen_subcommand_from $commands"
complete -c cudalint -n '__fish_seen_subcommand_from explain' -f -a '(__cudalint_rules)'
