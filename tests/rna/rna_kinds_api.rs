impl Shape {
    pub fn describe(&self, prefix: &str, layer: Layer, #[rna(range = 1..=3)] times: u8) -> String {
        format!("{prefix}{layer:?}").repeat(times.into())
    }
}

impl Base {
    pub fn reset(&mut self) {
        self.weight = 0.5;
    }
}
