//! Suggestions for a mistyped name.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Longer names are compared by their start, which bounds the quadratic distance.
const COMPARED_CHARS: usize = 64;

/// Up to three candidates that resemble `wanted`, the closest first.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut ranked = rank(wanted, candidates);
    ranked.retain(|entry| entry.close);
    ranked.iter().take(3).map(|entry| entry.name).collect()
}

/// The end of an error message: `; did you mean ...?`, or the least distant names if none is close.
pub fn did_you_mean<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let ranked = rank(wanted, candidates);
    let quoted = |count: usize| -> String {
        let names: Vec<_> = ranked.iter().take(count).map(|e| format!("`{}`", e.name)).collect();
        names.join(", ")
    };
    match ranked.iter().filter(|entry| entry.close).count() {
        0 if ranked.is_empty() => String::new(),
        0 if ranked.len() <= 6 => format!("; the choices are {}", quoted(6)),
        0 => format!("; the nearest names are {}", quoted(3)),
        close => format!("; did you mean {}?", quoted(close.min(3))),
    }
}

struct Ranked<'a> {
    close: bool,
    distance: usize,
    name: &'a str,
}

fn rank<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<Ranked<'a>> {
    let fold = |name: &str| -> Vec<char> {
        name.chars().map(narrow).flat_map(char::to_lowercase).take(COMPARED_CHARS).collect()
    };
    let wanted = fold(wanted);
    let mut ranked: Vec<_> = candidates
        .into_iter()
        .map(|name| {
            let folded = fold(name);
            let distance = edit_distance(&wanted, &folded);
            let shorter = wanted.len().min(folded.len());
            let abbreviated = shorter >= 3 && wanted[..shorter] == folded[..shorter];
            let close = abbreviated || distance <= wanted.len().div_ceil(3);
            Ranked { close, distance, name }
        })
        .collect();
    ranked.sort_by_key(|entry| (!entry.close, entry.distance, entry.name));
    ranked.dedup_by_key(|entry| entry.name);
    ranked
}

/// An input method for Japanese types the wide form of a letter or digit.
fn narrow(letter: char) -> char {
    if ('！'..='～').contains(&letter) { char::from((u32::from(letter) - 0xfee0) as u8) } else { letter }
}

/// Insertions, deletions, substitutions and swaps of neighbours each count as one.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut rows = [[0; COMPARED_CHARS + 1]; 3];
    for i in 0..=a.len() {
        rows.rotate_right(1);
        for j in 0..=b.len() {
            if i == 0 || j == 0 {
                rows[0][j] = i + j;
                continue;
            }
            let substituted = rows[1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            rows[0][j] = substituted.min(rows[1][j] + 1).min(rows[0][j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                rows[0][j] = rows[0][j].min(rows[2][j - 2] + 1);
            }
        }
    }
    rows[0][b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_swaps_and_abbreviations_are_close() {
        let names = ["loc", "rot", "size", "parent"];
        assert_eq!(nearest("lco", names), ["loc"]);
        assert_eq!(nearest("location", names), ["loc"]);
        assert_eq!(nearest("Parnet", names), ["parent"]);
        assert!(nearest("velocity", names).is_empty());
    }
}
