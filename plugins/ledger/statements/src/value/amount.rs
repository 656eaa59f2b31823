//! One written amount.

use rust_decimal::Decimal;

use super::{Currency, plain};
use crate::error::{Result, quoted};
use crate::limits::{DECIMALS, WHOLE_DIGITS};
use crate::{DecimalMark, Error};

/// Longer text is not an amount, whatever it holds.
const LONGEST: usize = 64;

/// Which way money moves, from the account holder's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Out,
    In,
}

impl Direction {
    /// `amount` as money moving this way.
    pub fn apply(self, amount: Decimal) -> Decimal {
        match self {
            Self::Out => -amount,
            Self::In => amount,
        }
    }
}

/// An amount as written, with its size under each decimal mark that fits it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    point: Option<Decimal>,
    comma: Option<Decimal>,
    /// It has a minus sign or brackets.
    pub minus: bool,
    /// It has a plus sign.
    pub plus: bool,
    /// It is digits alone, with no decimal or thousands mark.
    pub bare: bool,
    /// A mark such as `CR` beside it.
    pub direction: Option<Direction>,
    pub currency: Option<Currency>,
}

impl Figure {
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_plain(text).or_else(|| Self::parse_any(text))
    }

    /// The quick way for nearly all amounts: perhaps a minus, digits, a mark and two decimals.
    fn parse_plain(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let [whole @ .., mark @ (b'.' | b','), tens, ones] = digits.as_bytes() else {
            return None;
        };
        if !(1..=WHOLE_DIGITS).contains(&whole.len()) {
            return None;
        }
        let cents = whole.iter().chain([tens, ones]).try_fold(0, |sum, digit| {
            digit
                .is_ascii_digit()
                .then(|| sum * 10 + i64::from(digit - b'0'))
        })?;
        let size = Decimal::new(cents, 2);
        Some(Self {
            point: (*mark == b'.').then_some(size),
            comma: (*mark == b',').then_some(size),
            minus: digits.len() < text.len(),
            ..Self::default()
        })
    }

    fn parse_any(text: &str) -> Option<Self> {
        if text.len() > LONGEST {
            return None;
        }
        let text = plain(text);
        // "12,-" and "12.--" stand for a round amount.
        let round = [",-", ".-", ",--", ".--", ",–", ".–"]
            .iter()
            .find_map(|end| text.strip_suffix(end));
        let text = round.unwrap_or(&text);
        let mut start = text.find(|c: char| c.is_ascii_digit())?;
        let mut end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        // The point of "Rs.500" ends the abbreviation; that of "-.50" is a decimal mark.
        if let Some(before) = text[..start].strip_suffix(['.', ','])
            && !before.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        end += usize::from(text[end..].starts_with(['.', ',']));
        let digits = &text[start..end];
        let mut figure = Self {
            point: size(digits, '.'),
            comma: size(digits, ','),
            bare: digits.bytes().all(|byte| byte.is_ascii_digit()),
            ..Self::default()
        };
        figure.point.or(figure.comma)?;
        let (before, after) = (&text[..start], &text[end..]);
        if before.contains('(') != after.contains(')') && !after.contains('(') {
            return None;
        }
        figure.read_affix(before)?;
        figure.read_affix(after)?;
        figure.minus |= before.contains('(');
        Some(figure)
    }

    /// Like [`Self::parse`], with the reason on failure.
    pub fn require(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            let digits = text.bytes().filter(u8::is_ascii_digit).count();
            if digits > DECIMALS && !text.contains(char::is_alphabetic) {
                return Error::bad_row(format!(
                    "{} is not an amount of up to {WHOLE_DIGITS} digits and {DECIMALS} decimals",
                    quoted(text)
                ));
            }
            Error::not_a("an amount", text)
        })
    }

    /// Reads an amount of a format in which a lone mark is always the decimal mark.
    pub fn require_ungrouped(text: &str) -> Result<Self> {
        let mut figure = Self::require(text)?;
        let size = match text.contains('.') {
            true => figure.point.or(figure.comma),
            false => figure.comma.or(figure.point),
        };
        (figure.point, figure.comma) = (size, size);
        Ok(figure)
    }

    /// The same amount as a sheet's number, which says nothing of how text is written.
    pub fn typed(self) -> Self {
        Self {
            bare: false,
            ..self
        }
    }

    /// The same amount, as if it were marked with `direction`.
    pub fn directed(self, direction: Direction) -> Self {
        Self {
            direction: Some(direction),
            ..self
        }
    }

    fn read_affix(&mut self, affix: &str) -> Option<()> {
        let is_minus = |c| matches!(c, '-' | '\u{2010}'..='\u{2014}' | '\u{2212}' | '▲' | '△');
        for sign in affix.chars().filter(|c| is_minus(*c) || *c == '+') {
            if self.minus || self.plus {
                return None;
            }
            (self.minus, self.plus) = (sign != '+', sign == '+');
        }
        let is_between = |c| is_minus(c) || matches!(c, ' ' | '\t' | '+' | '(' | ')' | '.' | '=');
        for word in affix.split(is_between).filter(|word| !word.is_empty()) {
            let is = |marks: &[&str]| marks.iter().any(|mark| mark.eq_ignore_ascii_case(word));
            if is(&["dr", "db", "d", "s", "od", "af", "debit"]) {
                self.direction = Some(Direction::Out);
            } else if is(&["cr", "c", "h", "bij", "credit"]) {
                self.direction = Some(Direction::In);
            } else {
                self.currency = Currency::from_sign(word)?.or(self.currency);
            }
        }
        Some(())
    }

    /// Its size under `mark`, if that fits.
    pub fn size(&self, mark: DecimalMark) -> Option<Decimal> {
        match mark {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }

    /// Its size and sign, preferring `mark`, with any mark of direction left aside.
    pub fn signed(&self, mark: DecimalMark) -> Option<Decimal> {
        let size = self.size(mark).or(self.point).or(self.comma)?;
        Some(if self.minus { -size } else { size })
    }

    /// Its value standing alone, where `DR` means the same as a minus.
    pub fn stated(&self, mark: DecimalMark) -> Option<Decimal> {
        let value = self.signed(mark)?;
        Some(if self.direction == Some(Direction::Out) {
            -value.abs()
        } else {
            value
        })
    }

    pub fn is_zero(&self) -> bool {
        self.point.or(self.comma).is_some_and(|size| size.is_zero())
    }
}

/// The value of `digits` if `mark` is the decimal mark and all else separates thousands properly.
fn size(digits: &str, mark: char) -> Option<Decimal> {
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(fraction) || !(is_digits(whole) || is_grouped(whole)) {
        return None;
    }
    let whole = whole
        .trim_start_matches('0')
        .bytes()
        .filter(u8::is_ascii_digit);
    let fraction = fraction.trim_end_matches('0');
    let whole_digits = whole.clone().count();
    // A program that prints a float in full turns 4.56 into 4.5600000000000005.
    let (fraction, carry) = match fraction
        .get(4..DECIMALS)
        .filter(|_| fraction.len() > DECIMALS && whole_digits + fraction.len() > 15)
    {
        Some("0000") => (&fraction[..4], 0),
        Some("9999") => (&fraction[..4], 1),
        _ => (fraction, 0),
    };
    if whole_digits > WHOLE_DIGITS || fraction.len() > DECIMALS {
        return None;
    }
    let all = whole.chain(fraction.bytes());
    let mantissa = carry + all.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
    Decimal::try_from_i128_with_scale(mantissa, fraction.len() as u32).ok()
}

/// Groups of three as in `1,234,567`, or the Indian `12,34,567`.
fn is_grouped(whole: &str) -> bool {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return false;
    };
    let is_group = |group: &str, shortest: usize| {
        (shortest..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut groups = whole.split(separator);
    matches!(separator, '.' | ',' | ' ' | '\'' | '’')
        && groups
            .next()
            .is_some_and(|first| is_group(first, 1) && !first.starts_with('0'))
        && groups.next_back().is_some_and(|last| is_group(last, 3))
        && groups.all(|group| is_group(group, if separator == ',' { 2 } else { 3 }))
}

/// `amount` with two decimals, or more if it needs them, and no negative zero: equal amounts are
/// then written alike, however the bank wrote them.
pub fn canonical(amount: Decimal) -> Decimal {
    if amount.scale() == 2 && !amount.is_zero() {
        return amount;
    }
    let mut amount = amount.normalize();
    if amount.scale() < 2 {
        amount.rescale(2);
    }
    amount
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_agrees_with_the_general_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut quick = 0;
        for _ in 0..20_000 {
            let letter = |_| char::from(b"0001234567899-.,.,"[random.usize(..18)]);
            let text: String = (0..7).map(letter).collect();
            if let Some(figure) = Figure::parse_plain(&text) {
                assert_eq!(Some(figure), Figure::parse_any(&text), "{text}");
                quick += 1;
            }
        }
        assert!(quick > 100);
    }
}
