impl Base {
    pub fn weight(&self) {}

    pub fn make() -> f32 {
        0.0
    }

    pub fn fill(&mut self, values: Vec<f32>) {}
}

pub fn loose() {}
