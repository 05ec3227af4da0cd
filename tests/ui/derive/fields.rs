use dna_runtime::{Dna, Rest};

struct Socket;

#[derive(Dna)]
struct Foreign {
    sockets: Vec<Socket>,
}

#[derive(Dna)]
struct Skipped {
    #[dna(skip)]
    socket: Socket,
}

#[derive(Dna)]
struct Unmarked {
    rest: Rest,
}

fn main() {}
