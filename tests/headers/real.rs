//! An ordinary source file. The tests compile it, and give it to makesdna too.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::num::NonZeroU16;
use core::ptr::NonNull;
use std::os::raw::{c_int, c_long};
use std::sync::atomic::AtomicU64;

use {self::shapes::precise::Point as Precise, self::shapes::*};

const fn twice(value: usize) -> usize {
    2 * value
}

const COMPUTED: usize = twice(2);
const NAMES: &[&str] = &["one", "two"];
static COUNT: AtomicU64 = AtomicU64::new(0);
type Outcome<T> = Result<T, String>;

macro_rules! nothing {
    () => {};
}
nothing!();

pub trait Area {
    fn area(&self) -> f32;
}

pub mod shapes {
    pub const SIDES: usize = 3;

    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Point {
        pub x: i16,
        pub y: i16,
    }

    pub mod precise {
        const SIDES: usize = super::SIDES + 2;

        #[repr(C)]
        pub struct Point {
            pub all: [f64; SIDES],
        }
    }
}

#[repr(transparent)]
pub struct Id<T>(pub u32, pub PhantomData<T>);

#[repr(C)]
pub struct Pair(pub u8, pub u16);

#[repr(C)]
pub struct Ring<T, const N: usize = 2> {
    pub len: u8,
    pub items: [MaybeUninit<T>; N],
    pub next: *mut Self,
}

pub type Bytes<const N: usize> = Ring<u8, N>;

#[repr(C)]
pub enum Facing {
    North,
    #[cfg(any())]
    Up,
    South = 7,
}

#[repr(C)]
pub union Number {
    pub whole: c_int,
    pub point: Point,
    pub big: u128,
}

#[repr(C, align(32))]
pub struct Aligned {
    pub lanes: [f32; 3],
}

#[cfg_attr(all(), repr(C, packed(2)))]
#[cfg_attr(any(), derive(serde::Serialize))]
pub struct Tight {
    pub tag: u8,
    pub value: u64,
}

#[repr(C)]
#[non_exhaustive]
pub struct Everything {
    pub id: Id<Table>,
    pub pair: Pair,
    #[cfg(windows)]
    pub handle: u64,
    #[cfg(all(target_pointer_width = "64", not(target_endian = "big")))]
    pub high: u8,
    pub corners: [Point; SIDES],
    pub precise: Precise,
    pub ring: Ring<Pair>,
    pub bytes: Bytes<{ Everything::LEN + 1 }>,
    pub facing: Facing,
    pub number: Number,
    pub aligned: Aligned,
    pub tight: Tight,
    pub table: Option<NonNull<Table>>,
    pub port: Option<NonZeroU16>,
    pub call: Option<unsafe extern "C" fn(&Pair) -> usize>,
    pub counter: AtomicU64,
    pub long: c_long,
    pub len: usize,
    pub end: [u32; 0],
}

impl Everything {
    pub const LEN: usize = 16;

    pub fn describe(&self) -> String {
        format!("{}", self.len)
    }
}

pub struct Table {
    pub title: String,
}

pub enum Event {
    Moved(Point),
    Quit,
}
