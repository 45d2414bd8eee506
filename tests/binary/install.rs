//! install.sh, with stand-ins for a release and for cargo.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::{Home, Ran, files_in};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh");
const INSTALLED: &str = ".aisessions/bin/aisessions";

fn shell(home: &Home, line: &str) -> Ran {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line, SCRIPT]).current_dir(home.path()).env_clear().env("HOME", home.path());
    Ran::of(command.env("PATH", format!("{}/bin:/usr/bin:/bin", home.path().display())))
}

/// A home with a release for this machine in `release`, and an older version installed.
fn with_release() -> Home {
    let home = Home::new();
    home.write(INSTALLED, "older");
    home.write("release/aisessions", "#!/bin/sh\necho aisessions 9.9\n");
    let pack = "cd release && for arch in amd64 arm64; do tar -czf aisessions-linux-$arch.tar.gz aisessions; done";
    assert_eq!(shell(&home, &format!("{pack} && sha256sum *.tar.gz > SHA256SUMS")).code, 0);
    home
}

fn download(home: &Home) -> Ran {
    let ran = shell(home, r#"cat "$0" | AISESSIONS_RELEASE_URL="file://$HOME/release/" SHELL=/bin/zsh sh"#);
    assert_eq!(files_in(&home.path().join(".aisessions")), [home.path().join(INSTALLED)]);
    ran
}

#[test]
fn a_release_is_installed_with_advice() {
    let home = with_release();
    let ran = download(&home);
    assert!(ran.code == 0 && ran.stdout.contains("~/.zshrc") && ran.stdout.contains("aisessions setup"), "{ran:?}");
    assert_eq!(shell(&home, INSTALLED).stdout, "aisessions 9.9\n");
}

#[test]
fn a_release_that_cannot_be_checked_changes_nothing() {
    for (damage, cause) in [
        ("for it in *.tar.gz; do echo >> $it; done", "does not match its SHA-256"),
        (": > SHA256SUMS", "this release has no aisessions-linux-"),
        ("rm SHA256SUMS", "could not be downloaded"),
    ] {
        let home = with_release();
        shell(&home, &format!("cd release && {damage}"));
        let ran = download(&home);
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
        assert_eq!(home.read(INSTALLED), "older");
    }
}

#[test]
fn a_checkout_is_built_with_cargo() {
    let home = Home::new();
    home.program("cargo", r#"mkdir "$6/bin" && printf '#!/bin/sh\necho %s\n' "$1 $2 $3 $4" > "$6/bin/aisessions""#);
    let ran = shell(&home, r#"INSTALL_DIR='~/my tools' "$0""#);
    assert_eq!(ran.code, 0, "{ran:?}");
    let expected = format!("install --locked --path {}\n", env!("CARGO_MANIFEST_DIR"));
    assert_eq!(shell(&home, "'my tools/aisessions'").stdout, expected);
}

#[test]
fn with_neither_it_says_what_to_set() {
    let home = Home::new();
    let ran = shell(&home, r#"cp "$0" . && ./install.sh"#);
    assert!(ran.code == 1 && ran.stderr.contains("set AISESSIONS_RELEASE_URL"), "{ran:?}");
    assert!(!home.path().join(".aisessions").exists());
}
