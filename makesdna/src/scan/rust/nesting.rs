//! Bounds how deep a syntax tree can be, before it is parsed.
//!
//! syn recurses once for each bracket, and for each operator of a chain. So every token counts as a level, until
//! something shows that what follows is its sibling: a semicolon, a comma, or the start of another item.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

const MOST_LEVELS: usize = 1000;
/// After a closing brace, these go on with the same expression.
const JOINING: [&str; 3] = ["as", "else", "in"];
/// After these, `|` starts a closure.
const LEADING: [&str; 14] = [
    "async", "become", "break", "const", "else", "if", "in", "match", "move", "mut", "return", "static",
    "while", "yield",
];

/// What the token before was.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Name,
    /// A literal, or something in round or square brackets.
    Value,
    Braces,
    /// `#` or `#!`.
    Hash,
    /// The first half of an operator, and whether it stands between two values.
    Joint(char, bool),
    Other,
}

/// Fails with the place where `tokens`, which lie `outer` deep, go past the limit.
pub(super) fn check(tokens: TokenStream, outer: usize) -> Result<(), Span> {
    // Generic arguments and a closure's parameters have no brackets. A comma in them goes back only to their start.
    let (mut depth, mut lists, mut last) = (outer, Vec::<(char, usize)>::new(), Last::Other);
    for token in tokens {
        let starts_item = match &token {
            TokenTree::Ident(word) => last == Last::Braces && !JOINING.iter().any(|joining| word == joining),
            TokenTree::Punct(punct) => match punct.as_char() {
                '#' => last == Last::Braces,
                '>' => matches!(last, Last::Joint('=', _)),
                mark => mark == ';',
            },
            _ => false,
        };
        if starts_item {
            (depth, _) = (outer, lists.clear());
        }
        depth += 1;
        if depth > MOST_LEVELS {
            return Err(token.span());
        }
        last = match token {
            TokenTree::Group(group) => {
                check(group.stream(), depth)?;
                depth -= usize::from(last == Last::Hash);
                match group.delimiter() {
                    _ if last == Last::Hash => Last::Other,
                    Delimiter::Brace => Last::Braces,
                    _ => Last::Value,
                }
            }
            TokenTree::Literal(_) => Last::Value,
            TokenTree::Ident(word)
                if matches!(last, Last::Joint('\'', _)) || LEADING.iter().any(|leading| word == leading) =>
            {
                Last::Other
            }
            TokenTree::Ident(_) => Last::Name,
            TokenTree::Punct(punct) => {
                let (mark, open) = (punct.as_char(), lists.last().map(|list| list.0));
                let is_binary = match (mark, last) {
                    ('|', _) if open == Some('|') => false,
                    ('|', Last::Name | Last::Braces) | ('|' | '<', Last::Value) => true,
                    (_, last) => last == Last::Joint(mark, true),
                };
                match mark {
                    ',' => depth = lists.last().map_or(outer, |list| list.1),
                    '|' if open == Some('|') => _ = lists.pop(),
                    '>' if open == Some('<') && !matches!(last, Last::Joint('-', _)) => _ = lists.pop(),
                    '|' | '<' if !is_binary => lists.push((mark, depth)),
                    _ => {}
                }
                if mark == '#' || (mark == '!' && last == Last::Hash) {
                    depth -= 1;
                    Last::Hash
                } else if punct.spacing() == Spacing::Joint {
                    Last::Joint(mark, is_binary)
                } else {
                    Last::Other
                }
            }
        };
    }
    Ok(())
}
