use dna_runtime::Dna;

#[derive(Dna)]
struct Borrowed<'a> {
    name: &'a str,
}

#[derive(Dna)]
struct Callback {
    on_hit: Option<Box<dyn Fn()>>,
}

#[derive(Dna)]
struct Typo {
    #[dna(defualt = 1)]
    count: u32,
}

#[derive(Dna)]
struct Twice {
    hull: u32,
    #[dna(stored_as = "hull")]
    armour: u32,
}

#[derive(Dna)]
#[dna(removed = "mana")]
struct Reserved {
    mana: f32,
}

#[derive(Dna)]
struct NoFunction {
    #[dna(replaces = "degrees")]
    radians: f32,
}

#[derive(Dna)]
enum Other {
    #[dna(other)]
    Unknown,
}

#[derive(Dna)]
union Bits {
    whole: u32,
}

fn main() {}
