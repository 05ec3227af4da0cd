pub struct Shape {
    level: String,
    matrix: [f32; 3],
    corners: _,
    #[rna(member = matrix, bit = 0)]
    first: _,
    #[rna(subtype = path)]
    serial: _,
    #[rna(read_only, update = changed)]
    updates: _,
    #[rna(member = mode)]
    clone: _,
    #[rna(read_only)]
    tight: _,
}

pub struct Tight {}
