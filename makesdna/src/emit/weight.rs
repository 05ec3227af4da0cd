//! Whether a default can be spelled out member by member.

use dna_runtime::sdna::{Member, Struct};

/// Whether the text of a member's value would be in proportion to its bytes. Structs of one member, each inside the next, are not.
pub(crate) fn is_fit_for_text(member: Member<'_>) -> bool {
    const MOST_DEPTH: usize = 256;
    fn weight(member: Member<'_>, depth: usize, most: usize) -> Option<usize> {
        let depth = Some(depth + 1 + member.dimensions().len()).filter(|&depth| depth <= MOST_DEPTH)?;
        let (most, own) = (most / member.count().max(1), 16 * (1 + member.dimensions().len()));
        let mut inner = member.embedded().into_iter().flat_map(Struct::declared_members);
        let each = inner.try_fold(own, |sum, inner| {
            Some(sum + inner.name().len() + weight(inner, depth, most.checked_sub(sum)?)?)
        })?;
        (each <= most).then(|| each * member.count())
    }
    weight(member, 0, 256 * member.size() + (64 << 10)).is_some()
}
