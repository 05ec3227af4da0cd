//! Four shapes of data, made from a fixed seed.

use std::collections::BTreeMap;

use dna_runtime::Dna;

macro_rules! stored {
    ($(#[$kind:meta] $item:item)*) => {$(
        #[derive(Clone, PartialEq, Dna, serde::Serialize, serde::Deserialize, bitcode::Encode, bitcode::Decode)]
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        #[$kind]
        $item
    )*};
}

stored! {
    #[derive(bilrost::Message)]
    pub struct Log {
        pub lines: Vec<Line>,
    }

    #[derive(bilrost::Message)]
    pub struct Line {
        #[bilrost(encoding(plainbytes))]
        pub address: [u8; 4],
        pub user: String,
        pub date: String,
        pub request: String,
        pub status: u16,
        pub size: u64,
    }

    #[derive(bilrost::Message)]
    pub struct Mesh {
        pub triangles: Vec<Triangle>,
    }

    #[derive(bilrost::Message)]
    pub struct Triangle {
        pub a: Vector,
        pub b: Vector,
        pub c: Vector,
        pub normal: Vector,
    }

    #[derive(Copy, bilrost::Message)]
    pub struct Vector {
        pub x: f32,
        pub y: f32,
        pub z: f32,
    }

    #[derive(bilrost::Message)]
    pub struct Game {
        pub seed: u64,
        pub entities: Vec<Entity>,
        pub flags: BTreeMap<String, u32>,
    }

    #[derive(bilrost::Message)]
    pub struct Entity {
        pub id: u64,
        pub name: String,
        pub position: Vector,
        pub velocity: Vector,
        pub health: u16,
        pub is_hostile: bool,
        pub home: Option<Vector>,
        pub inventory: Vec<Item>,
        #[bilrost(oneof(9, 10, 11))]
        pub task: Task,
    }

    #[derive(bilrost::Message)]
    pub struct Item {
        pub id: u32,
        #[bilrost(encoding(varint))]
        pub count: u8,
        pub wear: f32,
        pub quality: Quality,
    }

    #[derive(Copy, Eq, bilrost::Enumeration)]
    pub enum Quality {
        Common = 0,
        Rare = 1,
        Epic = 2,
    }

    #[derive(bilrost::Oneof)]
    pub enum Task {
        Idle,
        #[bilrost(9)]
        Walk(Vector),
        #[bilrost(10)]
        Attack(u32),
        #[bilrost(11)]
        Say(String),
    }

    #[derive(bilrost::Message)]
    pub struct Settings {
        pub player: String,
        pub language: String,
        pub save_folder: String,
        pub server: String,
        pub width: u32,
        pub height: u32,
        pub is_fullscreen: bool,
        pub has_vsync: bool,
        pub quality: Quality,
        pub camera: Vector,
        #[bilrost(encoding(packed))]
        pub volumes: [f32; 8],
        #[bilrost(encoding(packed))]
        pub keys: [u16; 32],
        pub last_played: Option<u64>,
    }
}

pub mod new {
    use super::*;

    #[derive(Dna)]
    pub struct Log {
        lines: Vec<Line>,
    }

    #[derive(Dna)]
    struct Line {
        status: u32,
        date: String,
        user: Option<String>,
        request: String,
        size: u64,
        #[dna(default = 1.0)]
        seconds: f32,
    }

    #[derive(Dna)]
    pub struct Mesh {
        triangles: Vec<Triangle>,
    }

    #[derive(Dna)]
    struct Triangle {
        material: u32,
        a: Vector,
        b: Vector,
        c: Vector,
        area: f64,
    }

    #[derive(Dna)]
    pub struct Game {
        seed: u64,
        entities: Vec<Entity>,
        flags: BTreeMap<String, u32>,
    }

    #[derive(Dna)]
    struct Entity {
        id: u64,
        name: String,
        position: Vector,
        health: u32,
        mana: u32,
        is_hostile: bool,
        home: Option<Vector>,
        inventory: Vec<Item>,
        task: Task,
    }

    #[derive(Dna)]
    enum Task {
        Sleep,
        Idle,
        Walk(Vector),
        Attack(u64),
        Say(String),
    }
}

pub mod old {
    use dna_runtime::Rest;

    use super::*;

    #[derive(Dna)]
    pub struct Log {
        lines: Vec<Line>,
    }

    #[derive(Dna)]
    struct Line {
        address: [u8; 4],
        date: String,
        request: String,
        status: u16,
        #[dna(rest)]
        rest: Rest,
    }

    #[derive(Dna)]
    pub struct Mesh {
        triangles: Vec<Triangle>,
    }

    #[derive(Dna)]
    struct Triangle {
        a: Vector,
        b: Vector,
        c: Vector,
        #[dna(rest)]
        rest: Rest,
    }

    #[derive(Dna)]
    pub struct Game {
        seed: u64,
        entities: Vec<Entity>,
        flags: BTreeMap<String, u32>,
    }

    #[derive(Dna)]
    struct Entity {
        id: u64,
        name: String,
        position: Vector,
        health: u16,
        is_hostile: bool,
        inventory: Vec<Item>,
        task: Task,
        #[dna(rest)]
        rest: Rest,
    }

    #[derive(Dna)]
    enum Task {
        Idle,
        Walk(Vector),
        Attack(u32),
        #[dna(other)]
        Unknown(Rest),
    }
}

struct Random(u64);

impl Random {
    fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % end
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len() as u64) as usize]
    }

    fn float(&mut self) -> f32 {
        self.below(1 << 24) as f32 / 1000.0
    }

    fn vector(&mut self) -> Vector {
        Vector { x: self.float(), y: self.float(), z: self.float() }
    }
}

const NAMES: [&str; 8] = ["ada", "bertrand", "chie", "dmitri", "eve", "françois", "gwen", "-"];

pub fn log() -> Log {
    let mut random = Random(1);
    let line = |_| Line {
        address: [(); 4].map(|()| random.below(256) as u8),
        user: random.pick(&NAMES).into(),
        date: format!(
            "{:02}/Mar/2024:{:02}:{:02}:{:02} +0000",
            1 + random.below(28),
            random.below(24),
            random.below(60),
            random.below(60)
        ),
        request: format!(
            "{} /{}/{} HTTP/1.1",
            random.pick(&["GET", "POST", "PUT"]),
            random.pick(&["img", "api/v2/users", "docs"]),
            random.below(100_000)
        ),
        status: random.pick(&[200, 200, 200, 301, 404, 500]),
        size: random.below(1_000_000),
    };
    Log { lines: (0..10_000).map(line).collect() }
}

pub fn mesh() -> Mesh {
    let mut random = Random(2);
    let triangle =
        |_| Triangle { a: random.vector(), b: random.vector(), c: random.vector(), normal: random.vector() };
    Mesh { triangles: (0..125_000).map(triangle).collect() }
}

pub fn game() -> Game {
    let mut random = Random(3);
    let item = |random: &mut Random| Item {
        id: random.below(3000) as u32,
        count: 1 + random.below(64) as u8,
        wear: random.float(),
        quality: random.pick(&[Quality::Common, Quality::Common, Quality::Rare, Quality::Epic]),
    };
    let entity = |id| Entity {
        id,
        name: format!("{} {}", random.pick(&NAMES), random.below(1000)),
        position: random.vector(),
        velocity: random.vector(),
        health: random.below(1000) as u16,
        is_hostile: random.below(3) == 0,
        home: (random.below(2) == 0).then(|| random.vector()),
        inventory: (0..random.below(12)).map(|_| item(&mut random)).collect(),
        task: match random.below(4) {
            0 => Task::Idle,
            1 => Task::Walk(random.vector()),
            2 => Task::Attack(random.below(5000) as u32),
            _ => Task::Say(format!("hello, {}", random.pick(&NAMES))),
        },
    };
    let flags = (0..500).map(|number| (format!("quest.{number}.stage"), number % 7)).collect();
    Game { seed: u64::MAX / 3, entities: (0..5000).map(entity).collect(), flags }
}

/// 200 bytes of values.
pub fn settings() -> Settings {
    Settings {
        player: "Wanderer".into(),
        language: "en-GB".into(),
        save_folder: "Documents/My Games/Wanderer/Saves".into(),
        server: "eu-west.example.com:27015".into(),
        width: 2560,
        height: 1440,
        is_fullscreen: true,
        has_vsync: false,
        quality: Quality::Rare,
        camera: Vector { x: 0.5, y: 1.8, z: 75.0 },
        volumes: [0.8; 8],
        keys: std::array::from_fn(|index| 60 + 7 * index as u16),
        last_played: Some(1_700_000_000),
    }
}
