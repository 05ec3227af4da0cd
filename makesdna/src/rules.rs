//! The two sets of rules for reading headers: our own, and those of a Blender release.

use std::fmt;
use std::str::FromStr;

use dna_runtime::internal::NATIVE_TYPES;

use crate::diagnostic::Error;

/// A Blender release, such as `2.77`, `3.6` or `5.2`. `BLENDER_VERSION` numbers such as `306` parse too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlenderVersion(u32);

impl FromStr for BlenderVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts: Vec<_> = text.trim_start_matches('v').split('.').collect();
        let number =
            |part: &str| part.trim_end_matches(char::is_alphabetic).parse::<u16>().ok().map(u32::from);
        let version = match parts[..] {
            [whole] => number(whole).map(|n| if n < 100 { n * 100 } else { n }),
            [major, minor] | [major, minor, _] => match (number(major), number(minor)) {
                // Up to 2.93 the minor number has two digits, so 2.8 is 2.80.
                (Some(major @ ..3), Some(n)) if minor.len() == 1 => Some(major * 100 + n * 10),
                (Some(major), Some(minor @ ..100)) => Some(major * 100 + minor),
                _ => None,
            },
            _ => None,
        };
        version.filter(|&version| version >= 100).map(Self).ok_or_else(|| {
            Error::new(format!("`{text}` is not a Blender version: write it like 2.77, 3.6 or 5.2"))
        })
    }
}

impl fmt::Display for BlenderVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0 / 100, self.0 % 100) {
            (major @ ..3, minor) => write!(f, "{major}.{minor:02}"),
            (major, minor) => write!(f, "{major}.{minor}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rules {
    Native,
    Blender(Release),
}

/// What a release's generator knows. A tree between two releases may have any mix of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release {
    pub version: BlenderVersion,
    /// A space before `[` starts a second member.
    pub splits_at_space: bool,
    pub has_int64: bool,
    pub has_int8: bool,
    pub has_raw_data: bool,
    /// `uint8_t` and its like are stored as `uchar` and so on, even behind a pointer.
    pub maps_stdint: bool,
    /// Enums and `float3` are stored as their numbers, even behind a pointer.
    pub maps_cxx_types: bool,
    /// A misaligned member fails the build, and is not only reported.
    pub checks_alignment: bool,
    /// Members are checked for 4-byte and for 8-byte pointers, whichever the build has.
    pub checks_both_sizes: bool,
    /// So is the end of each struct, against its widest member.
    pub checks_struct_ends: bool,
    /// Padding must be called `_pad`, and nothing else may start with `_`.
    pub checks_names: bool,
    /// `dna_defaults.cc` has a pointer to each member.
    pub has_member_defaults: bool,
}

impl Release {
    pub const LATEST: Self = Self::of(BlenderVersion(503));

    pub const fn of(version: BlenderVersion) -> Self {
        Self {
            version,
            splits_at_space: version.0 < 250,
            has_int64: version.0 >= 262,
            has_int8: version.0 >= 300,
            has_raw_data: version.0 >= 403,
            maps_stdint: version.0 >= 300,
            maps_cxx_types: version.0 > 502,
            checks_alignment: version.0 >= 250,
            checks_both_sizes: version.0 >= 283,
            checks_struct_ends: version.0 >= 300,
            checks_names: version.0 >= 280,
            has_member_defaults: version.0 > 502,
        }
    }
}

impl Rules {
    pub fn is_blender(self) -> bool {
        self != Self::Native
    }

    pub fn has_type(self, name: &str) -> bool {
        match (self, name) {
            (Self::Blender(release), "int64_t" | "uint64_t") => release.has_int64,
            (Self::Blender(release), "int8_t") => release.has_int8,
            (Self::Blender(release), "raw_data") => release.has_raw_data,
            _ => true,
        }
    }

    /// The start of the type table.
    pub fn builtin_types(self) -> Vec<&'static str> {
        NATIVE_TYPES.into_iter().filter(|name| self.has_type(name)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_parse_as_people_write_them() {
        let cases = [("2.77a", 277), ("2.8", 280), ("2.04", 204), ("3.6.5", 306), ("306", 306), ("5", 500)];
        for (text, number) in cases {
            assert_eq!(text.parse::<BlenderVersion>().unwrap(), BlenderVersion(number), "{text}");
        }
        assert!("latest".parse::<BlenderVersion>().is_err());
    }
}
