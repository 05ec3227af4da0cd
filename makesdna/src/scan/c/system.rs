//! The macros of system headers that conditions and lengths depend on.

use dna_runtime::Endian;

use crate::target::{SystemInteger, Target};

/// Macros that are defined together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group {
    Limits,
    FixedLimits,
    Bool,
    Complex,
    ByteOrder,
    WordSize,
}

pub(super) fn groups_of(header: &str, target: &Target) -> &'static [Group] {
    use Group::{Bool, ByteOrder, Complex, FixedLimits, Limits, WordSize};
    let groups: &[Group] = match header {
        "stdbool.h" | "cstdbool" => return &[Bool],
        "complex.h" => return &[Complex],
        "limits.h" | "climits" => &[WordSize, Limits],
        "stdint.h" | "cstdint" | "inttypes.h" | "cinttypes" => &[WordSize, FixedLimits],
        "sys/param.h" => &[WordSize, Limits, ByteOrder],
        "endian.h" | "sys/endian.h" | "machine/endian.h" => &[WordSize, ByteOrder],
        "sys/types.h" | "stdlib.h" | "cstdlib" | "arpa/inet.h" | "netinet/in.h"
            if target.is(WITH_WORD_SIZE) =>
        {
            &[WordSize, ByteOrder]
        }
        "bits/wordsize.h" | "features.h" | "stdio.h" | "string.h" | "unistd.h" => &[WordSize],
        _ => return &[],
    };
    &groups[usize::from(!target.is(WITH_WORD_SIZE))..]
}

/// The systems whose C library defines `__WORDSIZE`, and brings in the byte order with its basic types.
const WITH_WORD_SIZE: &[&str] = &["linux", "apple", "macos"];

/// The header that defines a macro whose value depends on the system.
pub(super) fn header_of(name: &str) -> Option<&'static str> {
    match name.trim_start_matches('_') {
        "BYTE_ORDER" => Some("endian.h"),
        "LONG_MAX" | "LONG_MIN" | "ULONG_MAX" | "WORDSIZE" | "CHAR_MIN" | "CHAR_MAX" => Some("limits.h"),
        "PTRDIFF_MAX" | "INTMAX_MAX" | "UINTMAX_MAX" => Some("stdint.h"),
        _ => None,
    }
}

/// `NAME_MIN` and `NAME_MAX`, and the maximum of the unsigned type. `suffix` gives a literal that type.
fn limits(signed: &str, unsigned: &str, bits: usize, suffix: &str) -> String {
    let (max, sign) = ((1_u64 << (bits - 1)) - 1, if bits < 32 { "" } else { "u" });
    format!(
        "#define {signed}_MIN (-{max}{suffix} - 1)\n#define {signed}_MAX {max}{suffix}\n\
         #define {unsigned}_MAX {}{sign}{suffix}\n",
        2 * max + 1
    )
}

impl Group {
    /// Its `#define` lines.
    pub fn macros(self, target: &Target) -> String {
        let pointer_bits = 8 * target.pointer_size.bytes();
        let suffix = |bits| if bits == 64 { "ll" } else { "" };
        match self {
            Self::Limits => {
                let long_bits = 8 * target.integer(SystemInteger::Long).size();
                let unsigned_char = target.is(&["arm", "aarch64", "thumb", "powerpc", "riscv", "s390"])
                    && !target.is(&["apple", "macos", "windows"]);
                let (min, max) = if unsigned_char { (0, 255) } else { (-128, 127) };
                let posix = match (target.is(&["linux"]), target.is(&["apple", "macos", "bsd"])) {
                    (true, _) => "#define PATH_MAX 4096\n#define NAME_MAX 255\n",
                    (_, true) => "#define PATH_MAX 1024\n#define NAME_MAX 255\n",
                    _ => "",
                };
                [
                    format!("#define CHAR_BIT 8\n#define CHAR_MIN ({min})\n#define CHAR_MAX {max}\n{posix}"),
                    limits("SCHAR", "UCHAR", 8, ""),
                    limits("SHRT", "USHRT", 16, ""),
                    limits("INT", "UINT", 32, ""),
                    limits("LONG", "ULONG", long_bits, "l"),
                    limits("LLONG", "ULLONG", 64, "ll"),
                ]
                .concat()
            }
            Self::FixedLimits => {
                let exact = [8, 16, 32, 64]
                    .into_iter()
                    .flat_map(|bits| [(format!("INT{bits}"), bits), (format!("INT_LEAST{bits}"), bits)]);
                let types = exact.chain([("INTMAX".into(), 64), ("INTPTR".into(), pointer_bits)]);
                let mut text = limits("PTRDIFF", "SIZE", pointer_bits, suffix(pointer_bits));
                for (name, bits) in types {
                    text += &limits(&name, &format!("U{name}"), bits, suffix(bits));
                    let sign = if bits < 32 { "" } else { "u" };
                    text += &format!(
                        "#define {name}_C(n) (n + 0{0})\n#define U{name}_C(n) (n + 0{sign}{0})\n",
                        suffix(bits)
                    );
                }
                text
            }
            Self::Bool => "#define __bool_true_false_are_defined 1\n#ifndef __cplusplus\n\
                           #define bool _Bool\n#define true 1\n#define false 0\n#endif\n"
                .into(),
            Self::Complex => "#ifndef __cplusplus\n#define complex _Complex\n#endif\n".into(),
            Self::ByteOrder => {
                let order = if target.endian == Endian::Big { 4321 } else { 1234 };
                let values = [
                    ("LITTLE_ENDIAN", 1234),
                    ("BIG_ENDIAN", 4321),
                    ("PDP_ENDIAN", 3412),
                    ("BYTE_ORDER", order),
                ];
                let prefix = if target.is(&["bsd"]) { "_" } else { "__" };
                values
                    .map(|(name, value)| format!("#define {name} {value}\n#define {prefix}{name} {value}\n"))
                    .concat()
            }
            Self::WordSize => format!("#define __WORDSIZE {pointer_bits}\n"),
        }
    }
}
