//! What is known of system headers that are not read.

use dna_runtime::Endian;
use dna_runtime::internal::Number;

use crate::expr;
use crate::target::{Platform, System};

/// Headers that define no macro of a program's own. C++ has each of the first line as `cNAME` too.
const STANDARD: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign \
    stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath time uchar wchar wctype";
const STANDARD_CXX: &str = "algorithm array atomic bitset chrono deque exception functional initializer_list iosfwd \
    iostream iterator limits list map memory mutex new optional ostream set span sstream stdexcept string string_view \
    tuple type_traits unordered_map unordered_set utility variant vector version";
const POSIX: &str = "arpa/inet dirent dlfcn fcntl netdb netinet/in poll pthread strings sys/mman sys/param sys/socket \
    sys/stat sys/time sys/types unistd";

fn is_among(list: &str, name: Option<&str>) -> bool {
    list.split_whitespace().any(|known| Some(known) == name)
}

pub(super) fn is_standard(header: &str) -> bool {
    is_among(STANDARD, header.strip_suffix(".h").or(header.strip_prefix('c')))
        || is_among(STANDARD_CXX, Some(header))
}

/// Whether the target surely has this header.
pub(super) fn exists(header: &str, platform: &Platform) -> bool {
    is_standard(header) || (platform.is_unix() && is_among(POSIX, header.strip_suffix(".h")))
}

/// Whether a standard header may define this macro.
pub(super) fn may_be_standard(name: &str) -> bool {
    const STARTS: &str = "__ _POSIX _XOPEN _GLIBCXX _LIBCPP _CRT FLT_ DBL_ LDBL_ FP_ FE_ M_ PRI SCN SIG SEEK_ CLOCK LC_ EXIT_ \
        ATOMIC_ TIME_ HUGE_VAL NSIG";
    const NAMES: &str = "NULL EOF WEOF BUFSIZ NAN INFINITY offsetof assert static_assert alignas alignof errno stdin va_copy \
        isnan isinf isfinite noreturn EDOM ERANGE EILSEQ EINTR EAGAIN EWOULDBLOCK ENOTSUP ENODATA EOVERFLOW ECANCELED";
    STARTS.split_whitespace().any(|start| name.starts_with(start))
        || ["_MAX", "_MIN", "_WIDTH"]
            .iter()
            .any(|end| name.strip_suffix(end).is_some_and(is_standard_quantity))
        || (name.starts_with('_') && (name.ends_with("_H") || name.ends_with("_DEFINED")))
        || is_among(NAMES, Some(name))
}

fn is_standard_quantity(name: &str) -> bool {
    const NAMES: &str = "PATH NAME FILENAME FOPEN TMP RAND SIZE SSIZE PTRDIFF WCHAR WINT HOST_NAME IOV LINE ARG OPEN MB_LEN \
        CHAR SCHAR UCHAR SHRT USHRT LONG ULONG LLONG ULLONG";
    name.trim_start_matches('U').starts_with("INT") || is_among(NAMES, Some(name))
}

/// Whether only a compiler or its flags define this macro, and no header.
pub(super) fn is_set_by_compilers(name: &str) -> bool {
    const STARTS: &str = "_M_ _MSC_ _MSVC_ __ARM_ __cpp_ __has_ __clang __riscv __wasm __mips __sparc __i386 __x86_64 __amd64 \
        __arm __linux __unix __sun __INTEL_ __loongarch";
    const NAMES: &str = "__cplusplus _WIN32 _WIN64 WIN32 WIN64 _LP64 _ILP32 linux unix NDEBUG _DEBUG";
    const OF_LIBRARIES: &str =
        "__GLIBC__ __GLIBC_MINOR__ __GNU_LIBRARY__ __BIONIC__ __UCLIBC__ __NEWLIB__ __GLIBCXX__";
    (name.starts_with("__")
        && name.ends_with("__")
        && !name.ends_with("_H__")
        && !is_among(OF_LIBRARIES, Some(name)))
        || STARTS.split_whitespace().any(|start| name.starts_with(start))
        || is_among(NAMES, Some(name))
}

/// The value of a macro such as `INT_MAX`, which a condition means even where it is not seen to be defined.
pub(super) fn limit(name: &str, platform: &Platform) -> Option<Number> {
    match name {
        "SIZE_MAX" | "UINTPTR_MAX" => Some(Number::Int(platform.size().integer_range().1)),
        "INTPTR_MAX" => Some(Number::Int(platform.signed_size().integer_range().1)),
        _ => expr::standard_constant(name)
            .filter(|_| name == "CHAR_BIT" || name.ends_with("_MAX") || name.ends_with("_MIN")),
    }
}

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

pub(super) fn groups_of(header: &str, platform: &Platform) -> &'static [Group] {
    // These C libraries define `__WORDSIZE`, and bring in the byte order with their basic types.
    let has_word_size = matches!(platform.system, System::Linux | System::Android | System::Apple);
    use Group::{Bool, ByteOrder, Complex, FixedLimits, Limits, WordSize};
    let groups: &[Group] = match header {
        "stdbool.h" | "cstdbool" => return &[Bool],
        "complex.h" => return &[Complex],
        "limits.h" | "climits" => &[WordSize, Limits],
        "stdint.h" | "cstdint" | "inttypes.h" | "cinttypes" => &[WordSize, FixedLimits],
        "sys/param.h" => &[WordSize, Limits, ByteOrder],
        "endian.h" | "sys/endian.h" | "machine/endian.h" => &[WordSize, ByteOrder],
        "sys/types.h" | "stdlib.h" | "cstdlib" | "arpa/inet.h" | "netinet/in.h" if has_word_size => {
            &[WordSize, ByteOrder]
        }
        "bits/wordsize.h" | "features.h" | "stdio.h" | "string.h" | "unistd.h" => &[WordSize],
        _ => return &[],
    };
    &groups[usize::from(!has_word_size)..]
}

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
    pub fn macros(self, platform: &Platform) -> String {
        let pointer_bits = 8 * platform.pointer_size.bytes();
        let suffix = |bits| if bits == 64 { "ll" } else { "" };
        match self {
            Self::Limits => {
                let long_bits = 8 * platform.long().size();
                let (min, max) = if platform.has_signed_char() { (-128, 127) } else { (0, 255) };
                let posix = match platform.system {
                    System::Linux | System::Android => "#define PATH_MAX 4096\n#define NAME_MAX 255\n",
                    System::Apple | System::Bsd => "#define PATH_MAX 1024\n#define NAME_MAX 255\n",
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
                let order = if platform.endian == Endian::Big { 4321 } else { 1234 };
                let values = [
                    ("LITTLE_ENDIAN", 1234),
                    ("BIG_ENDIAN", 4321),
                    ("PDP_ENDIAN", 3412),
                    ("BYTE_ORDER", order),
                ];
                let prefix = if platform.system == System::Bsd { "_" } else { "__" };
                values
                    .map(|(name, value)| format!("#define {name} {value}\n#define {prefix}{name} {value}\n"))
                    .concat()
            }
            Self::WordSize => format!("#define __WORDSIZE {pointer_bits}\n"),
        }
    }
}
