# shellcheck shell=bash
# Completes kubectl-drarbac in bash 3.2 and later, with or without the bash-completion package.

# Sets `words` to the words up to the cursor, unquoted. Bash splits them at "=" and ":", which
# flags and context names hold, so pieces that no space separates are joined again.
_kubectl_drarbac_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece index last=0
    for ((index = 0; index <= COMP_CWORD; index++)); do
        [[ $line != [[:space:]]* || $index == 0 ]] || last=$((last + 1))
        line=${line#"${line%%[![:space:]]*}"}
        piece=${line:0:${#COMP_WORDS[index]}}
        line=${line:${#piece}}
        words[last]+=${piece//[\\\"\']/}
    done
}

_kubectl_drarbac() {
    local words=() lines=() line
    _kubectl_drarbac_words
    while IFS= read -r line; do
        lines+=("${line%%$'\t'*}")
    done < <("${words[0]/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
    ((${#lines[@]})) || return 0
    local count=$((${#lines[@]} - 1))
    local directive=${lines[count]#:} word=${words[${#words[@]} - 1]} flag=
    [[ $word != -*=* ]] || flag=${word%%=*}=

    # Bash replaces only $2, the last piece of the word, and closes a quote that is open.
    local kept=${word%"${2//\\/}"} typed=${COMP_LINE:0:COMP_POINT}
    COMPREPLY=()
    for line in "${lines[@]:0:count}"; do
        line=$flag$line
        [[ $line == "$word"* ]] || continue
        line=${line#"$kept"}
        [[ $typed == *[\"\']"$2" && $line != *[\"\'\$\`\\!]* ]] || printf -v line %q "$line"
        COMPREPLY+=("$line")
    done

    if type compopt >/dev/null 2>&1; then
        ((!(directive & 2))) || compopt -o nospace
        ((!(directive & (4 | 16)))) || compopt +o default
        ((!(directive & 16))) || compopt -o dirnames
    fi
    return 0
}

complete -o default -F _kubectl_drarbac kubectl-drarbac
