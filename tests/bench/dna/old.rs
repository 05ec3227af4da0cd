/// 64 bytes.
#[repr(C)]
pub struct Record {
    pub id: u64,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub color: [f32; 4],
    pub mass: f32,
    pub flags: u32,
    pub age: u32,
    pub kind: u32,
}

#[repr(C)]
pub struct Node {
    pub next: Ptr<Node>,
    pub prev: Ptr<Node>,
    pub value: u64,
}
