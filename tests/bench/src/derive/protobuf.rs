//! The same data as prost needs it. Converting is not timed.

use super::data;

macro_rules! messages {
    ($($name:ident from $value:ident { $(#[$how:meta] $field:ident: $ty:ty = $from:expr,)* })*) => {$(
        #[derive(Clone, PartialEq, prost::Message)]
        pub struct $name {
            $(#[$how] $field: $ty,)*
        }

        impl From<&data::$name> for $name {
            fn from($value: &data::$name) -> Self {
                Self { $($field: $from,)* }
            }
        }
    )*};
}

#[derive(Clone, PartialEq, prost::Oneof)]
enum Task {
    #[prost(message, tag = 9)]
    Walk(Vector),
    #[prost(uint32, tag = 10)]
    Attack(u32),
    #[prost(string, tag = 11)]
    Say(String),
}

messages! {
    Log from log {
        #[prost(message, repeated)] lines: Vec<Line> = log.lines.iter().map(Into::into).collect(),
    }
    Line from line {
        #[prost(fixed32)] address: u32 = u32::from_be_bytes(line.address),
        #[prost(string)] user: String = line.user.clone(),
        #[prost(string)] date: String = line.date.clone(),
        #[prost(string)] request: String = line.request.clone(),
        #[prost(uint32)] status: u32 = line.status.into(),
        #[prost(uint64)] size: u64 = line.size,
    }
    Mesh from mesh {
        #[prost(message, repeated)] triangles: Vec<Triangle> = mesh.triangles.iter().map(Into::into).collect(),
    }
    Triangle from triangle {
        #[prost(message, required)] a: Vector = (&triangle.a).into(),
        #[prost(message, required)] b: Vector = (&triangle.b).into(),
        #[prost(message, required)] c: Vector = (&triangle.c).into(),
        #[prost(message, required)] normal: Vector = (&triangle.normal).into(),
    }
    Vector from vector {
        #[prost(float)] x: f32 = vector.x,
        #[prost(float)] y: f32 = vector.y,
        #[prost(float)] z: f32 = vector.z,
    }
    Game from game {
        #[prost(uint64)] seed: u64 = game.seed,
        #[prost(message, repeated)] entities: Vec<Entity> = game.entities.iter().map(Into::into).collect(),
        #[prost(btree_map = "string, uint32")] flags: std::collections::BTreeMap<String, u32> = game.flags.clone(),
    }
    Entity from entity {
        #[prost(uint64)] id: u64 = entity.id,
        #[prost(string)] name: String = entity.name.clone(),
        #[prost(message, required)] position: Vector = (&entity.position).into(),
        #[prost(message, required)] velocity: Vector = (&entity.velocity).into(),
        #[prost(uint32)] health: u32 = entity.health.into(),
        #[prost(bool)] is_hostile: bool = entity.is_hostile,
        #[prost(message, optional)] home: Option<Vector> = entity.home.as_ref().map(Into::into),
        #[prost(message, repeated)] inventory: Vec<Item> = entity.inventory.iter().map(Into::into).collect(),
        #[prost(oneof = "Task", tags = "9, 10, 11")] task: Option<Task> = match &entity.task {
            data::Task::Idle => None,
            data::Task::Walk(to) => Some(Task::Walk(to.into())),
            data::Task::Attack(id) => Some(Task::Attack(*id)),
            data::Task::Say(text) => Some(Task::Say(text.clone())),
        },
    }
    Item from item {
        #[prost(uint32)] id: u32 = item.id,
        #[prost(uint32)] count: u32 = item.count.into(),
        #[prost(float)] wear: f32 = item.wear,
        #[prost(int32)] quality: i32 = item.quality as i32,
    }
    Settings from settings {
        #[prost(string)] player: String = settings.player.clone(),
        #[prost(string)] language: String = settings.language.clone(),
        #[prost(string)] save_folder: String = settings.save_folder.clone(),
        #[prost(string)] server: String = settings.server.clone(),
        #[prost(uint32)] width: u32 = settings.width,
        #[prost(uint32)] height: u32 = settings.height,
        #[prost(bool)] is_fullscreen: bool = settings.is_fullscreen,
        #[prost(bool)] has_vsync: bool = settings.has_vsync,
        #[prost(int32)] quality: i32 = settings.quality as i32,
        #[prost(message, required)] camera: Vector = (&settings.camera).into(),
        #[prost(float, repeated)] volumes: Vec<f32> = settings.volumes.into(),
        #[prost(uint32, repeated)] keys: Vec<u32> = settings.keys.map(u32::from).into(),
        #[prost(uint64, optional)] last_played: Option<u64> = settings.last_played,
    }
}
