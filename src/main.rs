fn main() -> std::process::ExitCode {
    aisessions::cli::main()
}
