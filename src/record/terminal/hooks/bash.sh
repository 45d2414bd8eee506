# shellcheck shell=bash disable=SC2016
# Runs after the user's startup files. markers.rs describes what is printed.

__aisessions_nonce=@NONCE@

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
    local status=$? start='$({ __aisessions_start; } 2>/dev/null)'
    local input='\[\e]6973;${__aisessions_nonce-};input;\!\a\]'
    if shopt -q promptvars; then
        [[ ${PS0-} == *"$start"* ]] || PS0+=$start
        [[ ${PS1-} == *"$input" ]] || PS1=${PS1//"$input"/}$input
    fi
    return "$status"
}

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND=('{ __aisessions_end; } 2>/dev/null' "${PROMPT_COMMAND[@]}" '{ __aisessions_prompt; } 2>/dev/null')
elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    printf -v PROMPT_COMMAND '{ __aisessions_end; } 2>/dev/null\n%s\n{ __aisessions_prompt; } 2>/dev/null' "${PROMPT_COMMAND[*]-}"
else
    echo "aisessions: not recording: this is bash $BASH_VERSION, and 4.4 or later is needed" >&2
fi
