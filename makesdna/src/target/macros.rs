//! The macros that a target's C compiler starts with, as far as a layout can depend on them.

use std::fmt::{Display, Write};

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::Primitive;
use dna_runtime::{Endian, PointerSize};

use super::{Family, Platform, System, SystemNumber, Target};

#[derive(Default)]
struct Lines(String);

impl Lines {
    fn define(&mut self, name: impl Display, value: impl Display) {
        _ = writeln!(self.0, "#define {name} {value}");
    }

    /// Each word is `NAME=VALUE`, or `NAME` for the value 1.
    fn words(&mut self, holds: bool, words: &str) {
        for word in words.split_whitespace().filter(|_| holds) {
            let (name, value) = word.split_once('=').unwrap_or((word, "1"));
            self.define(name, value);
        }
    }

    /// `__NAME_TYPE__` and `__NAME_MAX__`.
    fn integer(&mut self, name: &str, ty: Primitive) {
        let (spelling, suffix) = match ty {
            Primitive::I8 => ("signed char", ""),
            Primitive::I16 => ("short", ""),
            Primitive::U16 => ("unsigned short", ""),
            Primitive::I32 => ("int", ""),
            Primitive::U32 => ("unsigned int", "U"),
            Primitive::I64 => ("long long", "LL"),
            Primitive::U64 => ("unsigned long long", "ULL"),
            _ => ("unsigned char", ""),
        };
        self.define(format_args!("__{name}_TYPE__"), spelling);
        self.define(format_args!("__{name}_MAX__"), format_args!("{}{suffix}", ty.integer_range().1));
    }

    fn types(&mut self, platform: &Platform) {
        use Primitive::{I8, I16, I32, I64, U8, U16, U32, U64};
        let (size, signed_size, wide_char) = (platform.size(), platform.signed_size(), platform.wide_char());
        let names = "INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 INTMAX UINTMAX INTPTR UINTPTR PTRDIFF SIZE WCHAR";
        let types =
            [I8, U8, I16, U16, I32, U32, I64, U64, I64, U64, signed_size, size, signed_size, size, wide_char];
        names.split(' ').zip(types).for_each(|(name, ty)| self.integer(name, ty));
        self.define("__CHAR16_TYPE__", "unsigned short");
        self.define("__CHAR32_TYPE__", "unsigned int");
        self.define("__LONG_MAX__", format_args!("{}L", platform.long().integer_range().1));
        self.words(
            true,
            "__CHAR_BIT__=8 __SCHAR_MAX__=127 __SHRT_MAX__=32767 __INT_MAX__=2147483647 \
             __LONG_LONG_MAX__=9223372036854775807LL __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8 \
             __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8",
        );
        for (name, number) in [
            ("LONG", SystemNumber::Long),
            ("POINTER", SystemNumber::Size),
            ("SIZE_T", SystemNumber::Size),
            ("PTRDIFF_T", SystemNumber::SignedSize),
            ("WCHAR_T", SystemNumber::WideChar),
            ("WINT_T", SystemNumber::WideChar),
            ("LONG_DOUBLE", SystemNumber::LongDouble),
            ("INT128", SystemNumber::Sealed(SealedKind::I128)),
        ] {
            if let Some(number) = platform.number(number) {
                self.define(format_args!("__SIZEOF_{name}__"), number.size());
            }
        }
        let is_wide = platform.pointer_size == PointerSize::Eight;
        self.words(is_wide && !platform.is_windows(), "_LP64 __LP64__");
        self.words(!is_wide, "_ILP32 __ILP32__");
        self.words(!platform.has_signed_char(), "__CHAR_UNSIGNED__");
        self.words(!wide_char.is_signed(), "__WCHAR_UNSIGNED__");
        let biggest = match (platform.family, platform.is_64_bit, platform.system) {
            (Family::X86, false, System::Android) | (Family::Arm, false, System::Apple) => 4,
            (Family::Arm, false, _) | (Family::Arm, true, System::Apple) => 8,
            _ => platform.biggest_alignment(),
        };
        self.define("__BIGGEST_ALIGNMENT__", biggest);
    }

    fn processor(&mut self, platform: &Platform) {
        let is_big = platform.endian == Endian::Big;
        let by_order = |little, big| if is_big { big } else { little };
        self.words(true, "__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412");
        self.words(
            true,
            by_order("__BYTE_ORDER__=1234 __LITTLE_ENDIAN__", "__BYTE_ORDER__=4321 __BIG_ENDIAN__"),
        );
        let (all, narrow, wide) = match platform.family {
            Family::X86 => ("", "i386 __i386 __i386__", "__x86_64 __x86_64__ __amd64 __amd64__"),
            Family::Arm => (
                "",
                by_order("__arm __arm__ __ARMEL__", "__arm __arm__ __ARMEB__"),
                by_order("__aarch64__ __AARCH64EL__", "__aarch64__ __AARCH64EB__"),
            ),
            Family::Wasm => ("__wasm __wasm__", "__wasm32 __wasm32__", "__wasm64 __wasm64__"),
            Family::RiscV => ("__riscv", "__riscv_xlen=32", "__riscv_xlen=64"),
            Family::PowerPc => ("__powerpc__ __PPC__ _ARCH_PPC", "", "__powerpc64__ __PPC64__ _ARCH_PPC64"),
            Family::Mips => {
                (by_order("__mips__ __MIPSEL__", "__mips__ __MIPSEB__"), "__mips=32", "__mips=64 __mips64")
            }
            Family::S390 => ("__s390__", "", "__s390x__"),
            Family::Sparc => ("__sparc __sparc__", "", "__arch64__ __sparc_v9__"),
            Family::LoongArch => {
                ("__loongarch__", "__loongarch_grlen=32", "__loongarch64 __loongarch_grlen=64")
            }
            Family::M68k => ("__m68k__", "", ""),
            Family::Other => ("", "", ""),
        };
        self.words(true, all);
        self.words(true, if platform.is_64_bit { wide } else { narrow });
        let of_system = match (platform.family, platform.is_64_bit, platform.system) {
            (Family::X86, true, System::Msvc) => "_M_X64=100 _M_AMD64=100",
            (Family::X86, false, System::Msvc) => "_M_IX86=600",
            (Family::Arm, true, System::Msvc) => "_M_ARM64",
            (Family::Arm, false, System::Msvc) => "_M_ARM=7",
            (Family::X86, true, System::MinGw) => "__SEH__",
            (Family::X86, false, System::MinGw) => "_X86_",
            (Family::Arm, true, System::Apple) => "__arm64 __arm64__",
            (Family::Arm, false, _) => "__ARM_EABI__",
            _ => "",
        };
        self.words(true, of_system);
    }

    fn system(&mut self, platform: &Platform, target: &Target) {
        let Platform { system, is_64_bit, .. } = *platform;
        self.words(
            true,
            match system {
                System::Msvc => "_WIN32 _MSC_VER=1930 _MSC_FULL_VER=193000000 _MSC_BUILD _MSC_EXTENSIONS _INTEGRAL_MAX_BITS=64",
                System::MinGw => "_WIN32 WIN32 __WIN32 __WIN32__ WINNT __WINNT __WINNT__ __MINGW32__ __MSVCRT__",
                System::Apple => "__APPLE__ __APPLE_CC__=6000 __MACH__",
                System::Android => "__ANDROID__ linux __linux __linux__",
                System::Linux => "__gnu_linux__ linux __linux __linux__",
                System::Emscripten => "__EMSCRIPTEN__",
                System::Bsd | System::OtherUnix | System::Other => "",
            },
        );
        self.words(platform.is_windows() && is_64_bit, "_WIN64");
        self.words(system == System::MinGw && is_64_bit, "WIN64 __WIN64 __WIN64__ __MINGW64__");
        self.words(platform.is_unix() && system != System::Apple, "unix __unix __unix__");
        let has_own_format =
            platform.is_windows() || system == System::Apple || platform.family == Family::Wasm;
        self.words(!has_own_format && !target.is(&["aix", "cygwin"]), "__ELF__");
        for (word, words) in [
            ("freebsd", "__FreeBSD__=14"),
            ("netbsd", "__NetBSD__"),
            ("openbsd", "__OpenBSD__"),
            ("dragonfly", "__DragonFly__"),
            ("solaris", "__sun __sun__"),
            ("illumos", "__sun __sun__"),
            ("aix", "_AIX"),
            ("haiku", "__HAIKU__"),
            ("fuchsia", "__Fuchsia__"),
            ("cygwin", "__CYGWIN__"),
            ("wasi", "__wasi__"),
        ] {
            self.words(target.is(&[word]), words);
        }
    }

    /// The compiler that the system's own tools have.
    fn compiler(&mut self, platform: &Platform) {
        self.words(true, "__STDC_HOSTED__ __STDC_VERSION__=201710L __STDC_UTF_16__ __STDC_UTF_32__");
        let is_clang = matches!(platform.system, System::Apple | System::Android | System::Bsd)
            || platform.family == Family::Wasm;
        let version = if is_clang {
            "__GNUC__=4 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=1 __clang__ __clang_major__=14 __clang_minor__=0"
        } else {
            "__GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0"
        };
        for words in [version, "__STDC__ __GNUC_STDC_INLINE__"] {
            self.words(platform.system != System::Msvc, words);
        }
    }
}

impl Target {
    /// As `#define` lines.
    pub(crate) fn predefined_macros(&self) -> String {
        let (platform, mut lines) = (Platform::of(self), Lines::default());
        lines.types(&platform);
        lines.processor(&platform);
        lines.system(&platform, self);
        lines.compiler(&platform);
        lines.0
    }
}
