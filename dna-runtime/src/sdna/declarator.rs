//! What the stars, brackets and parentheses of a stored member name mean.

use alloc::vec::Vec;
use core::ops::Range;

/// A parsed entry of the name table, such as `*tex[18]`.
#[derive(Clone)]
pub(super) struct Declarator {
    /// Where the bare name lies in the text.
    pub name: Range<usize>,
    /// Its share of the `Sdna`'s list of dimensions.
    pub dimensions: Range<usize>,
    /// The product of the dimensions, saturated.
    pub count: usize,
    pub stars: usize,
    /// `(*name)()`: a function pointer or a pointer to arrays. SDNA does not say which.
    pub parenthesised: bool,
}

impl Declarator {
    pub fn parse(text: &str, dimensions: &mut Vec<usize>) -> Self {
        let bytes = text.as_bytes();
        let start = bytes.iter().take_while(|byte| matches!(byte, b'*' | b'(')).count();
        let len = bytes[start..].iter().take_while(|byte| !matches!(byte, b'[' | b')')).count();
        let first = dimensions.len();
        let mut dimension = 0_usize;
        // Blender sized `[2*2]` by its digits alone, so that is the layout its files have.
        for &byte in bytes[start + len..].iter().take_while(|&&byte| byte != b')') {
            match byte {
                b'0'..=b'9' => {
                    dimension = dimension.saturating_mul(10).saturating_add((byte - b'0').into());
                }
                b']' => dimensions.push(core::mem::take(&mut dimension)),
                _ => {}
            }
        }
        Self {
            name: start..start + len,
            dimensions: first..dimensions.len(),
            count: dimensions[first..].iter().fold(1, |count, &len| count.saturating_mul(len)),
            stars: bytes[..start].iter().filter(|&&byte| byte == b'*').count(),
            parenthesised: bytes[..start].contains(&b'('),
        }
    }
}
