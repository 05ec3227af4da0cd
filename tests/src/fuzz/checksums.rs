//! Makes a damaged save file's checksums right again, as an attacker would. It follows `docs/file-format.md`.

use dna_runtime::Sdna;

const PRIMITIVE_SIZES: [usize; 11] = [1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8];

fn field(bytes: &[u8], at: usize, len: usize) -> usize {
    bytes[at..at + len].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

fn seal(bytes: &mut [u8], at: usize, checksum: u32) {
    bytes[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
}

/// Repairs as many checksums as the file's lengths let it find, and the length of an uncompressed file.
pub fn repair(bytes: &mut [u8]) {
    let Some(end) = bytes.len().checked_sub(4).filter(|&end| end >= 64) else { return };
    if field(bytes, 56, 4) == 0 {
        bytes[16..24].copy_from_slice(&(end as u64 + 4).to_le_bytes());
        repair_tables(bytes, end);
    } else {
        seal(bytes, end, crc32fast::hash(&bytes[64..end]));
    }
    seal(bytes, 60, crc32fast::hash(&bytes[..60]));
}

fn repair_tables(bytes: &mut [u8], end: usize) -> Option<()> {
    let dna_end = 64 + field(bytes, 48, 4);
    let data = (dna_end + field(bytes, 52, 4)).next_multiple_of(8);
    let index = end.checked_sub(field(bytes, 40, 8).checked_mul(32)?).filter(|&index| index >= data)?;
    if let Ok(sdna) = Sdna::from_data(&bytes[64..dna_end]) {
        (index..end).step_by(32).try_fold(data, |offset, entry| {
            let size = match (bytes[entry + 26], field(bytes, entry + 24, 2)) {
                (0, ty) => sdna.struct_at(ty)?.size(),
                (1, ty) => *PRIMITIVE_SIZES.get(ty)?,
                _ => bytes[10].into(),
            };
            let len = field(bytes, entry + 8, 8).checked_mul(size)?.checked_next_multiple_of(8)?;
            seal(bytes, entry + 16, crc32fast::hash(bytes[offset..].get(..len)?));
            Some(offset + len)
        });
    }
    seal(bytes, end, crc32fast::hash(&[&bytes[64..data], &bytes[index..end]].concat()));
    Some(())
}
