//! Who is behind a server, as far as its command tells: a package, an image, a script or a program.

use ureq::http::Uri;

use super::launcher::launched;
use crate::model::path::last_part;
use crate::scrub::Scrub;

const NAME_BYTES: usize = 200;

pub fn of_command(words: &[String]) -> String {
    let Some((program, arguments)) = words.split_first() else { return String::new() };
    let program = last_part(program).trim_end_matches(".exe").trim_end_matches(".cmd");
    let name = launched(program, arguments).map(|(given, rest)| {
        // A bridge to a remote server, whose URL comes first.
        let url = rest.first().filter(|_| name_of(given) == "mcp-remote").and_then(|word| of_url(word).ok());
        url.as_ref().and_then(Uri::host).unwrap_or(name_of(given)).to_owned()
    });
    Scrub::default().line(name.as_deref().unwrap_or(program), NAME_BYTES)
}

/// The error never repeats the URL, which may hold a key.
pub fn of_url(text: &str) -> anyhow::Result<Uri> {
    let url = text.trim().parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or_else(|| anyhow::anyhow!("--url must be a whole URL, such as https://example.com/mcp"))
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
        // A URL may have a password or a token before its host.
        let address = path.split_once("://").map(|(_, address)| address);
        let path =
            address.map_or(path, |it| &it[it.split('/').next().and_then(|it| it.rfind('@')).map_or(0, |at| at + 1)..]);
        return path.rsplit(['/', '\\']).find(is_telling).unwrap_or(last_part(path));
    }
    let last = given.rfind('/').map_or(0, |at| at + 1);
    given[last..].find(['@', ':', '=', '>', '<', '[', ' ']).map_or(given, |end| &given[..last + end])
}

#[cfg(test)]
mod tests {
    use super::of_command;

    #[test]
    fn a_command_names_its_package_or_its_program_and_never_an_argument() {
        for (command, expected) in [
            ("npx -y @modelcontextprotocol/server-github@1.2 --token Hush", "@modelcontextprotocol/server-github"),
            ("npx --no-install my-mcp Hush", "my-mcp"),
            ("npx --novel my-mcp Hush", "npx"),
            ("npx --novel Hush my-mcp", "npx"),
            ("npx tool Hush", "tool"),
            ("npm exec -- run Hush", "run"),
            ("uvx --no-cache --python 3.12 mcp-server-git==0.6 Hush", "mcp-server-git"),
            ("uvx --from=awslabs.core@latest core Hush", "awslabs.core"),
            ("uvx --from git+https://Hush@example.com/ core", "example.com"),
            ("uv --directory /opt tool run x Hush", "x"),
            ("docker run -i --rm --read-only -e Hush=x -u 1000 ghcr.io/github/mcp:v1 Hush", "ghcr.io/github/mcp"),
            ("docker run --novel -e Hush=x image", "docker"),
            ("node --no-warnings /opt/weather/dist/index.js Hush", "weather"),
            ("node --eval=serve() Hush", "node"),
            ("python3 -c serve() Hush", "python3"),
            ("python3 -m mcp_server_time Hush", "mcp_server_time"),
            ("npx mcp-remote https://user:Hush@mcp.example.com/mcp?key=Hush", "mcp.example.com"),
            ("npx mcp-remote --header https://Hush", "mcp-remote"),
            ("my-server Hush", "my-server"),
        ] {
            assert_eq!(of_command(&command.split(' ').map(str::to_owned).collect::<Vec<_>>()), expected, "{command}");
        }
    }
}
