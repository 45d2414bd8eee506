# Runs after the user's configuration. markers.rs describes what is printed.

function __aisessions_start --on-event fish_preexec
    test -n "$fish_private_mode"
    or printf '\e]6973;@NONCE@;start;%s;%s\a' (string escape --style=url -- $PWD "$argv[1]") >/dev/tty
end

function __aisessions_end --on-event fish_postexec
    printf '\e]6973;@NONCE@;end;%s\a' $status >/dev/tty
end
