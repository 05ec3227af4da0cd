//! The benchmark's record, as each peer declares it.

use savefile::prelude::{Removed, Savefile};

#[derive(Clone, Copy, Savefile, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
#[repr(C)]
pub struct Old {
    pub id: u64,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub color: [f32; 4],
    pub mass: f32,
    pub flags: u32,
    pub age: u32,
    pub kind: u32,
}

#[derive(Savefile)]
pub struct New {
    pub id: u64,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub color: [f32; 4],
    pub mass: f32,
    pub flags: u32,
    #[savefile_versions_as = "0..0:u32"]
    #[savefile_versions = "1.."]
    pub age: u64,
    #[savefile_versions = "0..0"]
    pub kind: Removed<u32>,
    #[savefile_versions = "1.."]
    #[savefile_default_val = "1.0"]
    pub charge: f64,
}

/// Scalars only: a repeated field would cost prost an allocation for each array.
#[derive(Clone, prost::Message)]
pub struct Message {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, required, tag = "2")]
    position: Vector,
    #[prost(message, required, tag = "3")]
    velocity: Vector,
    #[prost(message, required, tag = "4")]
    color: Vector,
    #[prost(float, tag = "5")]
    alpha: f32,
    #[prost(float, tag = "6")]
    mass: f32,
    #[prost(uint32, tag = "7")]
    flags: u32,
    #[prost(uint32, tag = "8")]
    age: u32,
    #[prost(uint32, tag = "9")]
    kind: u32,
}

#[derive(Clone, prost::Message)]
struct Vector {
    #[prost(float, tag = "1")]
    x: f32,
    #[prost(float, tag = "2")]
    y: f32,
    #[prost(float, tag = "3")]
    z: f32,
}

#[derive(Clone, prost::Message)]
pub struct Messages {
    #[prost(message, repeated, tag = "1")]
    pub records: Vec<Message>,
}

impl From<&Old> for Message {
    fn from(&Old { id, position, velocity, color: [r, g, b, alpha], mass, flags, age, kind }: &Old) -> Self {
        let [position, velocity, color] = [position, velocity, [r, g, b]].map(|[x, y, z]| Vector { x, y, z });
        Self { id, position, velocity, color, alpha, mass, flags, age, kind }
    }
}
