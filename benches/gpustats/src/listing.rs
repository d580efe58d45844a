//! RADV's assembly as lines of text, for any chip.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// No smaller loop than the one over nodes has this many loads of 16 bytes.
const NODE_LOADS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// The label of its basic block.
    pub block: &'a str,
}

pub struct Listing<'a> {
    /// One for each instruction.
    pub lines: Vec<Line<'a>>,
    /// The first line of each block.
    pub labels: HashMap<&'a str, usize>,
}

impl<'a> Listing<'a> {
    pub fn new(assembly: &'a str) -> Self {
        let (mut lines, mut labels, mut block) = (Vec::new(), HashMap::new(), "");
        for text in assembly.lines().map(|line| line.split(';').next().unwrap_or("").trim()) {
            if let Some(label) = text.strip_suffix(':') {
                labels.insert(label, lines.len());
                block = label;
            } else if let Some(count) = text.strip_prefix("(then repeated ") {
                let count = count.split(' ').next().and_then(|count| count.parse().ok());
                lines.extend(std::iter::repeat_n(lines[lines.len() - 1], count.unwrap_or(0)));
            } else if !text.is_empty() {
                lines.push(Line { text, block });
            }
        }
        Self { lines, labels }
    }

    /// The lines of the innermost loop that loads nodes. It is empty if there is none.
    pub fn node_loop(&self) -> Range<usize> {
        // A loop ends at the last branch back to its start.
        let mut ends = BTreeMap::new();
        for (index, line) in self.lines.iter().enumerate() {
            let label = line.text.rsplit(' ').next().and_then(|word| self.labels.get(word));
            if let Some(&start) = label.filter(|&&start| start <= index) {
                ends.insert(start, index + 1);
            }
        }
        let loads_nodes = |lines: &Range<usize>| {
            // RDNA 3 has another name for the same load.
            let names = ["buffer_load_dwordx4", "buffer_load_b128"];
            names.iter().map(|name| self.count(lines, name)).sum::<usize>() >= NODE_LOADS
        };
        let loops = ends.into_iter().map(|(start, end)| start..end);
        loops.filter(loads_nodes).min_by_key(Range::len).unwrap_or(0..0)
    }

    /// How many of these lines start with `prefix`.
    pub fn count(&self, lines: &Range<usize>, prefix: &str) -> usize {
        self.lines[lines.clone()].iter().filter(|line| line.text.starts_with(prefix)).count()
    }
}
