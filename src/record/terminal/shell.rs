//! Starting each shell with its own startup files, and with our hooks besides.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::RECORDED_TERMINAL;

pub struct Shell {
    pub program: PathBuf,
    dialect: Dialect,
    is_login: bool,
}

#[derive(Clone, Copy)]
pub enum Dialect {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    /// With none named, it is the user's own.
    pub fn choose(named: Option<PathBuf>, is_login: bool) -> Result<Shell> {
        let own = std::env::var_os("SHELL").filter(|path| !path.is_empty()).map(PathBuf::from);
        let program = match (named, own) {
            (Some(named), Some(own)) if own.file_name() == Some(named.as_os_str()) => own,
            (Some(program), _) | (None, Some(program)) => program,
            (None, None) => login_shell().context("SHELL is not set. Name one: `aisessions shell zsh`")?,
        };
        Ok(Shell { dialect: Dialect::of(&program)?, program, is_login })
    }

    pub(super) fn plain(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.is_login.then_some("-l"));
        command
    }

    /// The nonce travels in a private file, and never in the environment that the user's programs inherit.
    pub(super) fn with_hooks(&self, nonce: &str) -> Result<(Command, TempDir)> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("aisessions-").permissions(private).tempdir()?;
        let write = |name: &str, script: &str| {
            let path = folder.path().join(name);
            std::fs::write(&path, script.replace("@NONCE@", nonce)).map(|()| path)
        };
        let mut command = self.plain();
        match self.dialect {
            // A login bash ignores `--rcfile`. In POSIX mode it reads `$ENV` and nothing else, unless it is Apple's.
            Dialect::Bash
                if self.is_login && !(cfg!(target_os = "macos") && self.program == Path::new("/bin/bash")) =>
            {
                let own = std::env::var_os("ENV").map(|own| quote(Path::new(&own))).transpose()?;
                let restore = own.map_or("unset ENV".to_owned(), |own| format!("ENV={own}"));
                let path = write("rc", &[&restore, BASH_LEAVE_POSIX, BASH_PROFILE, BASH_HOOKS].join("\n"))?;
                command = Command::new(&self.program);
                command.args(["--posix", "-l"]).env("ENV", path);
            }
            Dialect::Bash => {
                let startup = if self.is_login { BASH_PROFILE } else { BASH_RC };
                command = Command::new(&self.program);
                command.arg("--rcfile").arg(write("rc", &[startup, BASH_HOOKS].join("\n"))?);
            }
            Dialect::Zsh => {
                write(".zshenv", include_str!("hooks/zsh.zsh"))?;
                command.envs(std::env::var_os("ZDOTDIR").map(|own| ("AISESSIONS_ZDOTDIR", own)));
                command.env("ZDOTDIR", folder.path());
            }
            Dialect::Fish => {
                let path = write("hooks.fish", include_str!("hooks/fish.fish"))?;
                command.arg("--init-command").arg(format!("source {}", quote(&path)?));
            }
        }
        Ok((command, folder))
    }
}

const BASH_HOOKS: &str = include_str!("hooks/bash.sh");
/// The option alone leaves some of the mode's defaults behind.
const BASH_LEAVE_POSIX: &str = "set +o posix; shopt -u inherit_errexit 2>/dev/null
if [[ ${HISTFILE-} == ~/.sh_history ]] && ! printenv HISTFILE >/dev/null; then HISTFILE=~/.bash_history; fi
if [[ ${MAILCHECK-} == 600 ]] && ! printenv MAILCHECK >/dev/null; then MAILCHECK=60; fi";
const BASH_RC: &str = "if [ -r ~/.bashrc ]; then . ~/.bashrc; fi";
const BASH_PROFILE: &str = "if [ -r /etc/profile ]; then . /etc/profile; fi
if [ -r ~/.bash_profile ]; then . ~/.bash_profile
elif [ -r ~/.bash_login ]; then . ~/.bash_login
elif [ -r ~/.profile ]; then . ~/.profile; fi";

impl Dialect {
    pub fn of(program: &Path) -> Result<Dialect> {
        // Some systems put a version after the name.
        match program.file_name().unwrap_or_default().to_string_lossy().split(|c: char| !c.is_alphabetic()).next() {
            Some("bash") => Ok(Dialect::Bash),
            Some("zsh") => Ok(Dialect::Zsh),
            Some("fish") => Ok(Dialect::Fish),
            _ => bail!("{} cannot be recorded. Name bash, zsh or fish", program.display()),
        }
    }

    /// A line for the shell's rc file. It leaves alone a shell that runs a command or a script or has no terminal, and
    /// does nothing once `recorder` has been uninstalled.
    pub fn rc_line(self, recorder: &Path) -> Result<String> {
        let (recorder, recorded) = (quote(recorder)?, RECORDED_TERMINAL);
        let is_new = format!("-t 0 && -t 1 && -x {recorder} && ${{{recorded}-}} != \"$(tty)\"");
        Ok(match self {
            Dialect::Bash => format!(
                "if [[ $- == *i* && -z ${{BASH_EXECUTION_STRING-}} && ${{0##*[/-]}} == bash && {is_new} ]]; \
                 then exec {recorder} shell \"$BASH\" $(shopt -q login_shell && echo --login); fi"
            ),
            Dialect::Zsh => format!(
                "if [[ -o interactive && -z ${{ZSH_EXECUTION_STRING-}}${{ZSH_SCRIPT-}} && {is_new} ]]; \
                 then exec {recorder} shell zsh $([[ -o login ]] && echo --login); fi"
            ),
            Dialect::Fish => format!(
                "if status is-interactive; and isatty 0; and isatty 1; and test -x {recorder}; \
                 and test \"${recorded}\" != (tty); function __aisessions_begin --on-event fish_prompt; \
                 exec {recorder} shell (status fish-path) (status is-login; and echo --login); end; end"
            ),
        })
    }
}

/// Where `SHELL` is not exported, bash looks it up in the user database.
fn login_shell() -> Option<PathBuf> {
    let output = Command::new("bash").args(["-c", "printf %s \"$SHELL\""]).env_remove("BASH_ENV").output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn quote(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?)?.into_owned())
}
