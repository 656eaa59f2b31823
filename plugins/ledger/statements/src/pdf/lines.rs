//! Gathers a page's words into lines, and a line's words into phrases.
//!
//! Distances are compared with the font size, so that they hold for any page.

use std::ops::Range;

/// Letters nearer than this belong to one word.
const WORD_GAP: f32 = 0.15;
/// Words further apart than this are in different phrases; a typewriter's space is 0.6.
const PHRASE_GAP: f32 = 0.7;
/// Baselines nearer than this are one line.
const LINE_TOLERANCE: f32 = 0.4;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// It grows down the page.
    pub baseline: f32,
    pub size: f32,
    pub after_space: bool,
}

impl Word {
    /// Adds it to `words`, as the end of the last one if the two touch.
    pub fn add_to(self, words: &mut Vec<Self>) {
        let touches = |last: &&mut Self| {
            let gap = (self.left - last.right) / self.size;
            !self.after_space
                && (-0.3..WORD_GAP).contains(&gap)
                && (self.baseline - last.baseline).abs() < self.size * LINE_TOLERANCE
        };
        match words.last_mut().filter(touches) {
            Some(last) => {
                last.text.push_str(&self.text);
                last.right = self.right;
            }
            None => words.push(self),
        }
    }
}

#[derive(Debug)]
pub struct Line {
    pub page: u32,
    pub baseline: f32,
    pub size: f32,
    /// From left to right; there is at least one.
    pub words: Vec<Word>,
}

impl Line {
    /// The runs of words that stand together, as ranges of `words`.
    pub fn phrases(&self) -> Vec<Range<usize>> {
        let together = |left: &Word, right: &Word| {
            right.left - left.right < left.size.max(right.size) * PHRASE_GAP
        };
        let mut start = 0;
        let ranges = self.words.chunk_by(together).map(|phrase| {
            start += phrase.len();
            start - phrase.len()..start
        });
        ranges.collect()
    }

    pub fn text(&self, words: Range<usize>) -> String {
        let texts: Vec<&str> = self.words[words].iter().map(|word| &*word.text).collect();
        texts.join(" ")
    }

    /// The words that start in a stretch of the page, if any do.
    pub fn part(&self, stretch: Range<f32>) -> Option<Self> {
        let words = self
            .words
            .iter()
            .filter(|word| stretch.contains(&word.left));
        let words: Vec<Word> = words.cloned().collect();
        (!words.is_empty()).then_some(Self { words, ..*self })
    }

    pub fn whole_text(&self) -> String {
        self.text(0..self.words.len())
    }

    /// From where to where a run of words reaches.
    pub fn extent(&self, words: &Range<usize>) -> Extent {
        Extent {
            left: self.words[words.start].left,
            right: self.words[words.end - 1].right,
        }
    }

    /// How far it is below `other`, in font sizes; infinitely far if on another page.
    pub fn distance_below(&self, other: &Self) -> f32 {
        match self.page == other.page {
            true => (self.baseline - other.baseline) / self.size.max(other.size),
            false => f32::INFINITY,
        }
    }
}

/// A stretch across the page.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub left: f32,
    pub right: f32,
}

impl Extent {
    /// The width that it shares with `other`, or minus the gap between them.
    pub fn overlap(self, other: Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            right: self.right.max(other.right),
        }
    }
}

/// A page's lines, from the top down.
pub fn gather(mut words: Vec<Word>, page: u32) -> Vec<Line> {
    words.sort_by(|upper, lower| upper.baseline.total_cmp(&lower.baseline));
    let mut lines: Vec<Line> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line)
                if word.baseline - line.baseline < line.size.min(word.size) * LINE_TOLERANCE =>
            {
                line.words.push(word)
            }
            _ => lines.push(Line {
                page,
                baseline: word.baseline,
                size: word.size,
                words: vec![word],
            }),
        }
    }
    for line in &mut lines {
        let mut words = std::mem::take(&mut line.words);
        words.sort_by(|left, right| left.left.total_cmp(&right.left));
        // Some writers make bold by printing a word twice.
        words.dedup_by(|second, first| {
            first.text == second.text && second.left - first.left < first.size * WORD_GAP
        });
        // Dots or dashes that lead the eye across the page are not text.
        words.retain(|word| {
            word.text.len() < 3
                || !word
                    .text
                    .chars()
                    .all(|c| matches!(c, '.' | '_' | '-' | '=' | '…'))
        });
        words
            .into_iter()
            .for_each(|word| word.add_to(&mut line.words));
    }
    lines.retain(|line| !line.words.is_empty());
    lines
}
