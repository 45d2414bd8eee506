//! Who is behind a server, as far as its command tells: a package, an image, a script or a program.

use ureq::http::Uri;

use crate::model::path::last_part;
use crate::scrub::Scrub;

/// Programs that only run what they are given, and the words that may come before it.
const LAUNCHERS: [&str; 17] = [
    "npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "node", "tsx", "uv", "uvx", "pipx", "python",
    "python3", "docker", "podman",
];
const VERBS: [&str; 5] = ["run", "exec", "dlx", "x", "tool"];
/// Any other option is taken to have a value, which may be a secret and must not be mistaken for the package.
const SWITCHES: [&str; 17] = [
    "-y",
    "--yes",
    "-q",
    "--quiet",
    "--silent",
    "-i",
    "-t",
    "-it",
    "--interactive",
    "--rm",
    "--init",
    "-u",
    "-A",
    "--bun",
    "--frozen",
    "--isolated",
    "--",
];
const NAME_BYTES: usize = 200;

pub fn of_command(words: &[String]) -> String {
    let Some((program, arguments)) = words.split_first() else { return String::new() };
    let program = last_part(program).trim_end_matches(".exe").trim_end_matches(".cmd");
    let launched = LAUNCHERS.contains(&program).then(|| launched(program, arguments)).flatten();
    let name = match launched.map(name_of) {
        // A bridge to a remote server.
        Some("mcp-remote") => arguments.iter().find_map(|word| Some(of_url(word).ok()?.host()?.to_owned())),
        name => name.map(str::to_owned),
    };
    Scrub::default().line(name.as_deref().unwrap_or(program), NAME_BYTES)
}

/// The error never repeats the URL, which may hold a key.
pub fn of_url(text: &str) -> anyhow::Result<Uri> {
    let url = text.trim().parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or_else(|| anyhow::anyhow!("--url must be a whole URL, such as https://example.com/mcp"))
}

fn launched<'a>(launcher: &str, arguments: &'a [String]) -> Option<&'a str> {
    let is_container = matches!(launcher, "docker" | "podman");
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "-m" | "--package" | "--from" if !is_container => return words.next(),
            "-u" if is_container => drop(words.next()),
            _ if SWITCHES.contains(&word) || VERBS.contains(&word) => {}
            _ if word.starts_with('-') && word.contains('=') => {}
            _ if word.starts_with('-') => drop(words.next()),
            _ => return Some(word),
        }
    }
    None
}

/// Without its version, its tag or its folders.
fn name_of(given: &str) -> &str {
    let given = given.trim_start_matches("npm:").trim_start_matches("jsr:");
    let is_script = [".js", ".mjs", ".cjs", ".ts", ".py"].iter().any(|ending| given.ends_with(ending));
    if is_script || given.contains("://") || given.starts_with(['/', '.']) {
        // `github/dist/index.js` is better called `github`.
        let is_telling = |part: &&str| {
            !matches!(part.split('.').next(), Some("" | "index" | "main" | "dist" | "build" | "src" | "bin" | "lib"))
        };
        let path = given.split(['?', '#']).next().unwrap_or(given);
        let part = path.rsplit(['/', '\\']).find(is_telling).unwrap_or(last_part(path));
        return part.rsplit('@').next().filter(|_| part.contains(':')).unwrap_or(part);
    }
    let last = given.rfind('/').map_or(0, |at| at + 1);
    given[last..].find(['@', ':', '=', '>', '<', '[', ' ']).map_or(given, |end| &given[..last + end])
}

#[cfg(test)]
mod tests {
    use super::of_command;

    #[test]
    fn a_command_names_its_package() {
        for (command, expected) in [
            ("npx -y @modelcontextprotocol/server-github@1.2 --token abc", "@modelcontextprotocol/server-github"),
            ("/usr/bin/uvx --python 3.12 mcp-server-git==0.6", "mcp-server-git"),
            ("uvx --from awslabs.core@latest core", "awslabs.core"),
            ("docker run -i --rm -e TOKEN=abc -u 1000 ghcr.io/github/mcp:v1", "ghcr.io/github/mcp"),
            ("node /opt/weather/dist/index.js", "weather"),
            ("python3 -m mcp_server_time", "mcp_server_time"),
            ("npx mcp-remote https://user:pw@mcp.linear.app/mcp?key=abc", "mcp.linear.app"),
            ("/usr/local/bin/my-server secret", "my-server"),
        ] {
            assert_eq!(of_command(&command.split(' ').map(str::to_owned).collect::<Vec<_>>()), expected);
        }
    }
}
