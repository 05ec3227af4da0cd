//! The `makesdna` command.

// A run is short and makes many small allocations, so the system allocator's page faults would dominate it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    makesdna_cli::run(&Vec::from_iter(std::env::args_os().skip(1))).into()
}
