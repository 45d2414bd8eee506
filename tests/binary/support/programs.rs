//! Stand-ins for the programs that the binary starts.

use std::process::Command;

use super::Home;

impl Home {
    /// Puts a shell script in `bin`, which `with_programs` puts first on PATH.
    pub fn program(&self, name: &str, script: &str) {
        // A file that this process had open for writing may be "busy" in a child that another test has just forked.
        let draft = self.write(format!("bin/{name}.draft"), format!("#!/bin/sh\n{script}\n"));
        let mut install = Command::new("install");
        assert!(install.arg(&draft).arg(draft.with_extension("")).status().unwrap().success());
    }

    pub fn with_programs(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", self.path().display()));
        command
    }
}
