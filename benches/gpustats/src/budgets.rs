//! The most that each workload of `check` may cost.

use crate::Result;
use crate::workload::Workload;

/// What a workload costs, or may cost: the `needed` and `vector` of its row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub registers: u64,
    pub vector: u64,
}

impl Cost {
    /// Each figure that is over the budget, in words.
    pub fn overruns(self, budget: Self) -> Vec<String> {
        let figures = [
            ("registers", self.registers, budget.registers),
            ("vector instructions a wave", self.vector, budget.vector),
        ];
        let over = figures.into_iter().filter(|(_, found, most)| found > most);
        over.map(|(unit, found, most)| format!("{found} {unit}, but budgets.txt allows {most}"))
            .collect()
    }
}

pub fn committed() -> Result<Vec<(Workload, Cost)>> {
    parse(include_str!("../budgets.txt"))
}

fn parse(text: &str) -> Result<Vec<(Workload, Cost)>> {
    let mut budgets = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if !line.is_empty() && !line.starts_with('#') {
            budgets.push(
                parse_line(line).map_err(|error| format!("budgets.txt, line {number}: {error}"))?,
            );
        }
    }
    if budgets.is_empty() {
        return Err("budgets.txt lists no workload; add one, or nothing is checked".into());
    }
    Ok(budgets)
}

fn parse_line(line: &str) -> Result<(Workload, Cost)> {
    if let [workload, registers, vector] = line.split_whitespace().collect::<Vec<_>>()[..]
        && let (Ok(registers), Ok(vector)) = (registers.parse(), vector.parse())
    {
        return Ok((workload.parse()?, Cost { registers, vector }));
    }
    Err("give a workload and two whole numbers, as in `mesh/any 90 7000`".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Cost = Cost { registers: 50, vector: 7000 };

    #[test]
    fn a_cost_may_equal_its_budget_but_not_pass_it() {
        assert!(BUDGET.overruns(BUDGET).is_empty());
        assert_eq!(
            Cost { registers: 51, vector: 10 }.overruns(BUDGET),
            ["51 registers, but budgets.txt allows 50"]
        );
        assert_eq!(
            Cost { registers: 10, vector: 7001 }.overruns(BUDGET),
            ["7001 vector instructions a wave, but budgets.txt allows 7000"]
        );
    }

    #[test]
    fn comments_and_blank_lines_are_skipped() {
        let budgets = parse("# workload\n\nmesh/any  50  7000\n").unwrap();
        assert_eq!(budgets, [("mesh/any".parse().unwrap(), BUDGET)]);
        committed().unwrap();
    }

    #[test]
    fn a_bad_line_is_refused_by_its_number() {
        for line in ["mesh 50", "mesh 50 7,000", "mesh 50 7000 1", "cube 50 7000"] {
            let error = parse(&format!("rects 1 1\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("budgets.txt, line 2"), "{error}");
        }
        assert!(parse("# nothing").is_err());
    }
}
