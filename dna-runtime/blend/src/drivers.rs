//! Which expressions of drivers Blender works out without Python.

/// What an expression can name beside its variables.
const WORDS: &[&str] = &["frame", "pi", "True", "False", "and", "or", "not", "if", "else"];

/// Functions, and how many arguments they take.
const FUNCTIONS: &[(&str, &[usize])] = &[
    ("radians degrees abs fabs floor ceil trunc round int sin cos tan asin acos atan exp sqrt", &[1]),
    ("atan2 pow fmod", &[2]),
    ("log", &[1, 2]),
    ("lerp smoothstep", &[3]),
    ("clamp", &[1, 3]),
];

pub(crate) fn is_arithmetic(expression: &str, variables: &[String]) -> bool {
    let is_sign = |letter: char| letter.is_ascii_whitespace() || "+-*/()<>=!,".contains(letter);
    let is_value = |word: &str| {
        let is_number = word.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && word.trim_end_matches(['e', 'E']).parse::<f64>().is_ok();
        is_number || WORDS.contains(&word) || variables.iter().any(|variable| variable == word)
    };
    let takes = |name: &str, count| {
        let own = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|function| function == name));
        own.map_or(matches!(name, "min" | "max") || (name.is_empty() && count == 1), |row| {
            row.1.contains(&count)
        })
    };
    // The open brackets, each with its function and its arguments so far.
    let (mut open, mut function, mut last) = (Vec::new(), None, ' ');
    for piece in expression.split_inclusive(is_sign) {
        let word = piece.trim_end_matches(is_sign);
        if !word.is_empty() {
            if function.is_some() {
                return false;
            }
            (function, last) = (Some(word).filter(|word| !is_value(word)), '0');
        }
        let Some(sign) = piece[word.len()..].trim().chars().next() else { continue };
        match (sign, function.take(), open.last_mut()) {
            ('(', name, _) => open.push((name.unwrap_or_default(), 1)),
            (',', None, Some(call)) => call.1 += 1,
            (')', None, Some(&mut (name, count))) if last != '(' && takes(name, count) => _ = open.pop(),
            (',' | ')', ..) | (_, Some(_), _) => return false,
            ('*' | '/', ..) if last == sign => return false,
            _ => {}
        }
        last = sign;
    }
    open.is_empty() && function.is_none()
}
