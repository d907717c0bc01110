fn main() -> std::process::ExitCode {
    heardof::run_command_line()
}
