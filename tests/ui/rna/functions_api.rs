impl Base {
    pub fn weight(&self) {}

    pub fn make() -> f32 {
        0.0
    }

    pub fn fill(&mut self, values: Vec<f32>) {}
}

pub fn loose() {}

impl Base {
    pub async fn later(&mut self) {}

    #[cfg(unix)]
    pub fn sometimes(&self) {}

    pub fn fails(&self) -> Result<u8, String> {
        Ok(0)
    }
}
