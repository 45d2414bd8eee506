# shellcheck shell=bash disable=SC2016
# Runs after the user's startup files. markers.rs describes what is printed.

__aisessions_nonce=@NONCE@
export -n __aisessions_nonce

# Runs in a subshell. bash only tells what was typed through its history.
__aisessions_start() {
    local status=$? text field fields=
    text=$(HISTTIMEFORMAT='' builtin history 1)
    for field in "$PWD" "$text"; do
        field=${field//\%/%25} field=${field//;/%3B} field=${field//$'\n'/%0A}
        field=${field//$'\a'/%07} field=${field//$'\t'/%09} field=${field//$'\r'/%0D}
        fields+=";$field"
    done
    builtin printf '\e]6973;%s;history;%s%s\a' "$__aisessions_nonce" "$status" "$fields" >/dev/tty
}

__aisessions_end() {
    local status=$?
    builtin printf '\e]6973;%s;end;%s\a' "$__aisessions_nonce" "$status" >/dev/tty
    return "$status"
}

# Runs after the user's prompt commands, which may have rebuilt the prompts or replaced the call to __aisessions_end.
__aisessions_prompt() {
    __aisessions_end
    # The prompts may be exported. In another shell, which has no nonce, these expand to nothing.
    local status=$? start='${__aisessions_nonce:+$({ __aisessions_start; } 2>/dev/null)}'
    local input='${__aisessions_nonce:+\[\e]6973;$__aisessions_nonce;input;\!\a\]}'
    if shopt -q promptvars; then
        [[ ${PS0-} == *"$start"* ]] || PS0+=$start
        [[ ${PS1-} == *"$input" ]] || PS1=${PS1//"$input"/}$input
    else
        __aisessions_complain 'the option promptvars is off'
    fi
    [[ -o history && ${HISTSIZE-} != 0 ]] || __aisessions_complain 'bash keeps no history (HISTSIZE=0 or set +o history)'
    __aisessions_install
    return "$status"
}

__aisessions_complain() {
    [[ ${__aisessions_said-} ]] || builtin printf 'aisessions: not recording: %s\n' "$1" >/dev/tty
    __aisessions_said=1
}

# Puts one hook before the user's prompt commands and one after them.
__aisessions_install() {
    # Each hands on $?, as does its stand-in in a shell that inherits it. `&& :` hides that from `set -e` and ERR traps.
    local hook='{ case ${__aisessions_nonce-} in "") (exit $?) && : ;; *) HOOK && : ;; esac; } 2>/dev/null'
    local first=${hook/HOOK/__aisessions_end} last=${hook/HOOK/__aisessions_prompt} IFS=$'\n'
    : "${PROMPT_COMMAND=}"
    local all="${PROMPT_COMMAND[*]}" flags=${PROMPT_COMMAND@a}
    # An array outlives an assignment to the variable, but cannot be exported.
    if [[ $flags != *x* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        [[ $all == "$first"* ]] || PROMPT_COMMAND=("$first" "${PROMPT_COMMAND[@]}")
        [[ $all == *"$last"* ]] || PROMPT_COMMAND+=("$last")
    else
        [[ $all == "$first"* ]] || all=$first$'\n'$all
        [[ $all == *"$last"* ]] || all+=$'\n'$last
        unset PROMPT_COMMAND
        printf -v PROMPT_COMMAND %s "$all"
        [[ $flags != *x* ]] || export PROMPT_COMMAND
    fi
}

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    __aisessions_install
else
    __aisessions_complain "this is bash $BASH_VERSION, and 4.4 or later is needed"
fi
