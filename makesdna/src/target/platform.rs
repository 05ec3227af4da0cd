//! What a target's compilers make of the types that the languages leave open.

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::Primitive;
use dna_runtime::{Endian, PointerSize};

use super::Target;

/// A processor, in its 32-bit and 64-bit forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    X86,
    Arm,
    Wasm,
    RiscV,
    PowerPc,
    Mips,
    S390,
    Sparc,
    LoongArch,
    M68k,
    Other,
}

/// The start of an architecture's name.
const FAMILIES: [(&[&str], Family); 10] = [
    (&["x86", "amd64", "i386", "i586", "i686"], Family::X86),
    (&["arm", "aarch64", "thumb"], Family::Arm),
    (&["wasm"], Family::Wasm),
    (&["riscv"], Family::RiscV),
    (&["powerpc", "ppc"], Family::PowerPc),
    (&["mips"], Family::Mips),
    (&["s390"], Family::S390),
    (&["sparc"], Family::Sparc),
    (&["loongarch"], Family::LoongArch),
    (&["m68k"], Family::M68k),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    Msvc,
    MinGw,
    Apple,
    Android,
    Linux,
    Bsd,
    Emscripten,
    /// Solaris, AIX and their like.
    OtherUnix,
    Other,
}

/// A word of a triple. The first match counts.
const SYSTEMS: [(&[&str], System); 8] = [
    (&["windows-gnu", "mingw"], System::MinGw),
    (&["windows", "msvc", "uefi"], System::Msvc),
    (&["apple", "darwin", "macos"], System::Apple),
    (&["android"], System::Android),
    (&["linux"], System::Linux),
    (&["bsd", "dragonfly"], System::Bsd),
    (&["emscripten"], System::Emscripten),
    (
        &["solaris", "illumos", "aix", "haiku", "hurd", "redox", "fuchsia", "cygwin", "-nto"],
        System::OtherUnix,
    ),
];

/// A number whose form is the target's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SystemNumber {
    Long,
    UnsignedLong,
    Size,
    SignedSize,
    WideChar,
    LongDouble,
    Sealed(SealedKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Representation {
    Primitive(Primitive),
    /// Bytes that SDNA has no type for.
    Sealed {
        kind: SealedKind,
        size: u8,
        align: u8,
    },
}

impl Representation {
    pub fn size(self) -> usize {
        match self {
            Self::Primitive(primitive) => primitive.size(),
            Self::Sealed { size, .. } => size.into(),
        }
    }
}

/// A [`Target`], with its triple read once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Platform {
    pub pointer_size: PointerSize,
    pub endian: Endian,
    pub family: Family,
    pub system: System,
    /// Of the processor, whose pointers may still have 4 bytes.
    pub is_64_bit: bool,
    /// The most that a primitive is aligned to in a struct.
    pub widest: usize,
    /// Whether an enum takes only the bytes that its values need.
    pub short_enums: bool,
    is_musl: bool,
}

impl Platform {
    pub fn of(target: &Target) -> Self {
        let architecture = target.architecture();
        let is_named = |starts: &[&str]| starts.iter().any(|start| architecture.starts_with(start));
        let family = FAMILIES.iter().find(|row| is_named(row.0)).map_or(Family::Other, |row| row.1);
        let system = SYSTEMS.iter().find(|row| target.is(row.0)).map_or(System::Other, |row| row.1);
        let is_64_bit = target.pointer_size == PointerSize::Eight
            || architecture.contains("64")
            || is_named(&["s390x", "sparcv9"]);
        let widest = match (family, system) {
            _ if is_64_bit => 8,
            (Family::X86, System::Msvc | System::MinGw) => 8,
            (Family::Arm, System::Apple) if architecture == "armv7k" => 8,
            (Family::X86, _) | (Family::Arm, System::Apple) => 4,
            (Family::M68k, _) => 2,
            _ if architecture == "csky" => 4,
            _ => 8,
        };
        // That is gcc's rule for Arm without a system, and rustc's too. clang needs `-fshort-enums` for it.
        let is_bare_arm = family == Family::Arm && !is_64_bit && target.is(&["-none"]);
        Self {
            pointer_size: target.pointer_size,
            endian: target.endian,
            family,
            system,
            is_64_bit,
            widest,
            short_enums: is_bare_arm || architecture == "hexagon",
            is_musl: target.is(&["musl"]),
        }
    }

    pub fn is_windows(&self) -> bool {
        matches!(self.system, System::Msvc | System::MinGw)
    }

    pub fn is_unix(&self) -> bool {
        !self.is_windows() && self.system != System::Other
    }

    /// `size_t`.
    pub fn size(&self) -> Primitive {
        if self.pointer_size == PointerSize::Eight { Primitive::U64 } else { Primitive::U32 }
    }

    /// `ptrdiff_t`.
    pub fn signed_size(&self) -> Primitive {
        if self.pointer_size == PointerSize::Eight { Primitive::I64 } else { Primitive::I32 }
    }

    pub fn long(&self) -> Primitive {
        if self.is_windows() { Primitive::I32 } else { self.signed_size() }
    }

    /// Arm's own standard, which Apple and Microsoft do not follow.
    fn follows_arm(&self) -> bool {
        self.family == Family::Arm && self.system != System::Apple && !self.is_windows()
    }

    pub fn has_signed_char(&self) -> bool {
        match self.family {
            Family::Arm => !self.follows_arm(),
            Family::PowerPc => self.system == System::Apple,
            Family::RiscV | Family::S390 | Family::Other => false,
            _ => true,
        }
    }

    pub fn wide_char(&self) -> Primitive {
        match self.system {
            System::Msvc | System::MinGw => Primitive::U16,
            _ if self.follows_arm() => Primitive::U32,
            _ => Primitive::I32,
        }
    }

    /// Whether a bit-field without a name aligns its struct.
    pub fn aligns_to_unnamed_bits(&self) -> bool {
        self.follows_arm()
    }

    /// Whether bit-fields follow System V's rules or Microsoft's.
    pub fn has_known_bit_fields(&self) -> bool {
        match (self.family, self.system) {
            (Family::M68k | Family::Other, _) | (Family::PowerPc, System::OtherUnix) => false,
            (Family::Arm, System::Apple) => self.is_64_bit,
            _ => true,
        }
    }

    /// What `__attribute__((aligned))` asks for.
    pub fn biggest_alignment(&self) -> usize {
        match self.family {
            Family::Arm if !self.is_64_bit && !matches!(self.system, System::Apple | System::Android) => 8,
            Family::Mips | Family::Sparc if !self.is_64_bit => 8,
            Family::S390 => 8,
            Family::M68k => 2,
            _ => 16,
        }
    }

    fn sealed(&self, kind: SealedKind, size: u8) -> Option<Representation> {
        let align = if self.family == Family::S390 { size.min(8) } else { size };
        Some(Representation::Sealed { kind, size, align })
    }

    fn long_double(&self) -> Option<Representation> {
        use SealedKind::{DoubleDouble, F128, X87};
        let double = Some(Representation::Primitive(Primitive::F64));
        match (self.family, self.is_64_bit, self.system) {
            (_, _, System::Msvc) | (Family::Arm, _, System::Apple | System::MinGw) => double,
            (Family::X86, false, System::Android) | (Family::Arm | Family::Mips, false, _) => double,
            (Family::X86, true, System::Android) => self.sealed(F128, 16),
            (Family::X86, true, _) | (Family::X86, _, System::Apple) => self.sealed(X87, 16),
            (Family::X86, false, _) => Some(Representation::Sealed { kind: X87, size: 12, align: 4 }),
            (Family::Wasm, _, System::Emscripten) => {
                Some(Representation::Sealed { kind: F128, size: 16, align: 8 })
            }
            (Family::PowerPc, _, System::Linux) if self.is_musl => double,
            (Family::PowerPc, _, System::Linux) => self.sealed(DoubleDouble, 16),
            (Family::Arm | Family::Wasm | Family::RiscV | Family::S390 | Family::LoongArch, ..)
            | (Family::Mips | Family::Sparc, true, System::Linux) => self.sealed(F128, 16),
            _ => None,
        }
    }

    /// `None` where the target lacks the type, or its compilers disagree.
    pub fn number(&self, number: SystemNumber) -> Option<Representation> {
        use SealedKind::{Brain16, F16, F128, I128, U128};
        let is_known = !matches!(self.family, Family::M68k | Family::Other);
        let has_wide = is_known && (self.is_64_bit || self.family == Family::Wasm);
        Some(Representation::Primitive(match number {
            SystemNumber::Long => self.long(),
            SystemNumber::UnsignedLong if self.long() == Primitive::I64 => Primitive::U64,
            SystemNumber::UnsignedLong => Primitive::U32,
            SystemNumber::Size => self.size(),
            SystemNumber::SignedSize => self.signed_size(),
            SystemNumber::WideChar => self.wide_char(),
            SystemNumber::LongDouble => return self.long_double(),
            SystemNumber::Sealed(kind @ (I128 | U128 | F128)) if has_wide => return self.sealed(kind, 16),
            SystemNumber::Sealed(F128) if self.family == Family::X86 => return self.sealed(F128, 16),
            SystemNumber::Sealed(kind @ (F16 | Brain16)) => return self.sealed(kind, 2),
            SystemNumber::Sealed(_) => return None,
        }))
    }
}
