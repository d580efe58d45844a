fn main() -> std::process::ExitCode {
    planecast_server::main()
}
