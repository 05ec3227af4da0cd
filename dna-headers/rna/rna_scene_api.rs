use dna_runtime::{Document, Ptr, Result, Text};

impl Scene {
    /// Adds an object with a new light, and returns the object.
    pub fn add_light(doc: &mut Document, scene: Ptr<Self>, name: &str, kind: LightKind) -> Result<Ptr<Object>> {
        let named = |code: &str| Text::new(&format!("{code}{name}")).map(|name| ID { name, ..Default::default() });
        let (light, id) = (Light { id: named("LA")?, kind, ..Default::default() }, named("OB")?);
        let light = doc.alloc(light);
        let object = doc.alloc(Object { id, light, ..Default::default() });
        doc.list_mut(scene, |scene| &mut scene.objects).push_back(object)?;
        Ok(object)
    }
}
