//! Programs that only run what they are given, and where in their arguments that is named.
//!
//! Whether an option has a value decides which word is the package and which is the server's argument, perhaps a
//! secret. So nothing is guessed: an option that is not listed here ends the search.

/// Each list has spaces between its words.
struct Launcher {
    programs: &'static str,
    /// The subcommands that may come before the package.
    verbs: &'static [&'static str],
    switches: &'static str,
    with_value: &'static str,
    /// Their value is the package.
    naming: &'static str,
}

const NPX: Launcher = Launcher {
    programs: "npx pnpx bunx",
    verbs: &[""],
    switches: "-y --yes -q --quiet --silent --no-install --offline --prefer-offline --prefer-online --bun",
    with_value: "--registry --prefix --cache --loglevel --cwd",
    naming: "--package",
};
const UVX: Launcher = Launcher {
    programs: "uvx",
    verbs: &[""],
    switches: "-q --quiet -n --no-cache --frozen --locked --isolated --offline --refresh --no-project --no-sync",
    with_value: "-p --python --with --directory --project --env-file --index --index-url --extra-index-url",
    naming: "--from",
};
const NODE: Launcher = Launcher {
    programs: "node tsx",
    verbs: &[""],
    switches: "--no-warnings --no-deprecation --enable-source-maps --experimental-strip-types",
    with_value: "-r --require --import --loader --env-file --max-old-space-size",
    naming: "",
};
const LAUNCHERS: [Launcher; 11] = [
    NPX,
    Launcher { programs: "npm", verbs: &["exec", "x", "run"], ..NPX },
    Launcher { programs: "pnpm yarn", verbs: &["dlx", "exec", "run"], ..NPX },
    Launcher { programs: "bun", verbs: &["x", "run", ""], ..NPX },
    UVX,
    Launcher { programs: "uv", verbs: &["run", "tool run"], naming: "--from --package -m", ..UVX },
    Launcher { programs: "pipx", verbs: &["run"], with_value: "--python --index-url", naming: "--spec", ..UVX },
    NODE,
    Launcher { programs: "python python3", switches: "-u -B -I -O", with_value: "-W -X", naming: "-m", ..NODE },
    Launcher {
        programs: "deno",
        verbs: &["run"],
        switches: "-A --allow-all -q --quiet --allow-net --allow-read --allow-write --allow-env --allow-run",
        with_value: "-c --config",
        naming: "",
    },
    Launcher {
        programs: "docker podman",
        verbs: &["run", "exec", "container run"],
        switches: "-i -t -it --interactive --tty --rm --init --read-only -q --quiet",
        with_value: "-e --env --env-file -v --volume --mount -u --user -w --workdir -p --publish --name --network \
                     --pull --platform --entrypoint -m --memory --cpus --add-host --cap-drop --security-opt",
        naming: "",
    },
];

/// What `program` launches, and the words after it.
pub fn launched<'a>(program: &str, arguments: &'a [String]) -> Option<(&'a str, &'a [String])> {
    let has = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    let launcher = LAUNCHERS.iter().find(|it| has(it.programs, program))?;
    let (mut words, mut verb) = (arguments.iter(), String::new());
    loop {
        let word = words.next()?;
        let (option, value) = word.split_once('=').map_or((&**word, None), |(option, value)| (option, Some(value)));
        if has(launcher.naming, option) {
            return Some((value.or_else(|| words.next().map(String::as_str))?, &[]));
        } else if has(launcher.with_value, option) {
            value.or_else(|| words.next().map(String::as_str))?;
        } else if word == "--" {
            return Some((words.next().filter(|_| launcher.verbs.contains(&verb.trim_end()))?, words.as_slice()));
        } else if word.starts_with('-') {
            has(launcher.switches, option).then_some(())?;
        } else if launcher.verbs.iter().any(|it| format!("{it} ").starts_with(&format!("{verb}{word} "))) {
            verb += &format!("{word} ");
        } else {
            return launcher.verbs.contains(&verb.trim_end()).then_some((word, words.as_slice()));
        }
    }
}
