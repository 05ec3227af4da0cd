//! The condition of an `#if`.

use dna_runtime::internal::Number;

use super::doubts::{DoubtId, READ_IT};
use super::include::Wanted;
use super::{Preprocessor, system};
use crate::diagnostic::Fault;
use crate::expr::{self, Environment, Language, Path, Type};
use crate::lexer::{Kind, Token};
use crate::scan::Scan;
use crate::scan::c::cursor::Parser;
use crate::source::Span;

/// Each question to the compiler starts a process.
const MAX_QUESTIONS: usize = 200;

/// gcc and clang both have these, on every target.
const ATTRIBUTES: &str = "alias aligned alloc_align alloc_size always_inline artificial cleanup cold const constructor \
    deprecated destructor error fallthrough flatten format format_arg gnu_inline hot leaf malloc may_alias mode \
    no_instrument_function no_sanitize no_sanitize_address noinline nonnull noreturn nothrow packed pure returns_nonnull \
    returns_twice section sentinel transparent_union unused used vector_size visibility warn_unused_result warning weak";
const BUILT_INS: &str = "add_overflow alloca assume_aligned bswap16 bswap32 bswap64 clz clzll constant_p ctz ctzll expect \
    memcpy mul_overflow object_size offsetof popcount popcountll prefetch sub_overflow trap unreachable";

/// What only an evaluation that gets that far has to answer.
enum Question<'s> {
    Defined(Token<'s>),
    /// `__has_include`, `__has_attribute` or their like, and what is in its parentheses.
    Has(Token<'s>, Vec<Token<'s>>),
}

struct Asker<'c, 's, 'a> {
    preprocessor: &'c mut Preprocessor<'s>,
    scan: &'c mut Scan<'a>,
    /// The condition has `?0` in place of the first, and so on.
    questions: Vec<Question<'s>>,
    doubt: Option<DoubtId>,
}

impl<'s> Preprocessor<'s> {
    pub(super) fn is_defined(&self, name: &str) -> bool {
        let by_compiler = || match name {
            "__has_include" | "__has_cpp_attribute" | "__LINE__" | "__FILE__" | "__COUNTER__" => true,
            "__has_include_next" | "__has_attribute" | "__has_c_attribute" | "__has_builtin" => {
                self.macros.is_defined("__GNUC__") || self.macros.is_defined("__clang__")
            }
            "__has_feature" | "__has_extension" => {
                self.macros.is_defined("__clang__")
                    || self.macros.number("__GNUC__").is_some_and(|version| version >= 14)
            }
            _ => is_question(name) && self.macros.is_defined("__clang__"),
        };
        self.macros.is_defined(name) || (name.starts_with("__") && by_compiler())
    }

    /// Whether it is defined, and the guess that this rests on.
    pub(super) fn test_defined(&mut self, name: &Token<'s>) -> (bool, Option<DoubtId>) {
        if self.is_defined(name.text) {
            (true, self.doubts.of_macro(name.text))
        } else {
            (false, self.doubts.of_undefined(name.text, name.span))
        }
    }

    /// `line` is what follows the `#`.
    pub(super) fn test(
        &mut self,
        line: &[Token<'s>],
        scan: &mut Scan<'_>,
    ) -> Result<(bool, Option<DoubtId>), Fault> {
        let (mut expanded, mut tokens, mut questions) = (Vec::new(), Vec::new(), Vec::new());
        let doubt = self.macros.expand_condition(&line[1..], &mut expanded, &self.doubts)?;
        let mut words = expanded.iter().copied().peekable();
        while let Some(token) = words.next() {
            let is_call = words.peek().is_some_and(|open| open.text == "(");
            let question = match token.text {
                "defined" if is_call => {
                    words.nth(1).zip(words.next()).map(|(name, _)| Question::Defined(name))
                }
                "defined" => words.next().map(Question::Defined),
                name if is_call && is_question(name) => Some(Question::Has(
                    token,
                    words.by_ref().skip(1).take_while(|word| word.text != ")").collect(),
                )),
                _ => None,
            };
            tokens.push(match question {
                Some(question) => {
                    questions.push(question);
                    let text = self.macros.keeper.keep(format!("?{}", questions.len() - 1).into());
                    Token { text, kind: Kind::Word, ..token }
                }
                None if token.kind == Kind::Frozen => Token { kind: Kind::Word, ..token },
                None => token,
            });
        }
        let mut parser = Parser::new(&tokens, scan);
        parser.language = Language::Preprocessor;
        let condition = parser.whole_initializer().ok_or_else(|| unreadable(line, &tokens))?;
        let mut asker = Asker { preprocessor: self, scan, questions, doubt };
        Ok((expr::is_true(condition.evaluate(&mut asker)?), asker.doubt))
    }
}

pub(super) fn is_question(name: &str) -> bool {
    name.starts_with("__has_")
        || name.starts_with("__is_target_")
        || matches!(name, "__is_identifier" | "__building_module")
}

fn unreadable(line: &[Token<'_>], expanded: &[Token<'_>]) -> Fault {
    match expanded.windows(2).find(|pair| pair[0].kind == Kind::Word && pair[1].text == "(") {
        Some([name, _]) => Fault::new(name.span, format!("the macro `{}` is not defined", name.text))
            .help(format!("find the header that defines it, and {READ_IT}"))
            .shared(),
        _ => Fault::new(line[0].span.to(line[line.len() - 1].span), "cannot read this condition")
            .help("use numbers, macros, `defined` and C's operators"),
    }
}

impl<'s> Asker<'_, 's, '_> {
    fn guess(&mut self, doubt: Option<DoubtId>) {
        self.doubt = self.doubt.or(doubt);
    }

    fn has_include(&mut self, asked: Token<'s>, arguments: &[Token<'s>]) -> Result<bool, Fault> {
        let wanted =
            Wanted::read(arguments, asked.span, asked.text.ends_with("next"), self.preprocessor, self.scan)?;
        if self.preprocessor.find(&wanted, self.scan).is_some() {
            return Ok(true);
        } else if self.scan.settings.system_includes || !wanted.is_angled {
            return Ok(false);
        } else if system::exists(&wanted.name, &self.scan.platform) {
            return Ok(true);
        }
        let fault = Fault::new(asked.span, format!("a layout depends on whether there is a {wanted}"))
            .label("it is taken for missing, since the system's folders were not searched")
            .help("search them with `--system-includes` (`Builder::system_includes`)");
        let doubt = self.preprocessor.doubts.add(fault);
        self.guess(Some(doubt));
        Ok(false)
    }

    fn has_feature(&mut self, asked: Token<'s>, arguments: &[Token<'s>]) -> i128 {
        let argument: String = arguments.iter().map(|word| word.text).collect();
        let is_in = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
        let is_usual = match asked.text {
            "__has_attribute" => is_in(ATTRIBUTES, argument.trim_matches('_')),
            "__has_builtin" => argument.strip_prefix("__builtin_").is_some_and(|name| is_in(BUILT_INS, name)),
            _ => false,
        };
        if is_usual && self.preprocessor.is_defined(asked.text) {
            return 1;
        }
        let (question, Preprocessor { answers, compiler, doubts, .. }) =
            (format!("{}({argument})", asked.text), &mut *self.preprocessor);
        if !answers.contains_key(&question) && answers.len() < MAX_QUESTIONS {
            answers
                .insert(question.clone(), compiler.as_ref().and_then(|compiler| compiler.answer(&question)));
        }
        answers.get(&question).copied().flatten().unwrap_or_else(|| {
            let fault = Fault::new(
                asked.span,
                format!("a layout depends on `{question}`, which is taken for 0"),
            )
            .help("only the compiler knows: ask it with `--system-includes` (`Builder::system_includes`)");
            self.doubt = self.doubt.or(Some(doubts.add(fault)));
            0
        })
    }

    fn undefined(&mut self, name: &str, span: Span) -> Result<Number, Fault> {
        // A system header that was not read may well define it for the compiler, so 0 would be a guess.
        if !self.scan.settings.system_includes {
            if let Some(header) = system::header_of(name) {
                return Err(Fault::new(span, format!("the system macro `{name}` is not defined here"))
                    .help(format!("include <{header}> first, or give its value with `-D`"))
                    .shared());
            } else if let Some(limit) = system::limit(name, &self.scan.platform) {
                return Ok(limit);
            }
        }
        let doubt =
            self.preprocessor.doubts.of_undefined(name, span).filter(|_| !matches!(name, "true" | "false"));
        self.guess(doubt);
        Ok(Number::Int((name == "true").into()))
    }
}

impl Environment for Asker<'_, '_, '_> {
    fn constant(&mut self, name: &Path, span: Span) -> Result<Number, Fault> {
        let position = name.text.strip_prefix('?').and_then(|digits| digits.parse::<usize>().ok());
        Ok(Number::Int(match position.and_then(|position| self.questions.get(position)) {
            None => return self.undefined(&name.text, span),
            Some(Question::Defined(name)) => {
                let (holds, doubt) = self.preprocessor.test_defined(name);
                self.guess(doubt);
                holds.into()
            }
            Some(&Question::Has(asked, ref arguments)) if asked.text.starts_with("__has_include") => {
                self.has_include(asked, &arguments.clone())?.into()
            }
            Some(&Question::Has(asked, ref arguments)) => self.has_feature(asked, &arguments.clone()),
        }))
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        Err(Fault::new(ty.span, "a condition cannot use `sizeof`").help("test `__SIZEOF_POINTER__`"))
    }

    fn cast(&mut self, value: Number, _: &Type) -> Result<Number, Fault> {
        Ok(value)
    }
}
