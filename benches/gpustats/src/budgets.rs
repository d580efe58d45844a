//! The most that each workload of `check` may cost.

use crate::Result;
use crate::workload::Workload;

/// What a workload costs, or may cost: the `needed`, `waves`, `vector`, `scratch` and `atomics` of its row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub registers: f64,
    /// Of these, more is better.
    pub waves: f64,
    pub vector: f64,
    pub scratch_lines: f64,
    pub atomics: f64,
}

impl Cost {
    /// Each figure that is worse than its budget, in words.
    pub fn overruns(self, budget: Self) -> Vec<String> {
        let figures = [
            ("registers", self.registers, budget.registers),
            ("vector instructions a wave", self.vector, budget.vector),
            ("scratch lines a ray", self.scratch_lines, budget.scratch_lines),
            ("atomics a ray", self.atomics, budget.atomics),
        ];
        let over = figures.into_iter().filter(|(_, found, most)| found > most);
        let over = over
            .map(|(unit, found, most)| format!("{found} {unit}, but budgets.txt allows {most}"));
        let under = (self.waves < budget.waves)
            .then(|| format!("{} waves, but budgets.txt asks for {}", self.waves, budget.waves));
        over.chain(under).collect()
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
    let mut words = line.split_whitespace();
    if let Some(workload) = words.next()
        && let Ok(numbers) = words.map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()
        && let [registers, waves, vector, scratch_lines, atomics] = numbers[..]
    {
        return Ok((workload.parse()?, Cost { registers, waves, vector, scratch_lines, atomics }));
    }
    Err("give a workload and five numbers, as in `mesh/any 90 10 7000 0 0.05`".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Cost =
        Cost { registers: 50.0, waves: 10.0, vector: 7000.0, scratch_lines: 0.0, atomics: 0.5 };

    #[test]
    fn a_cost_may_equal_its_budget_but_not_pass_it() {
        assert!(Cost { waves: 12.0, ..BUDGET }.overruns(BUDGET).is_empty());
        for (cost, overrun) in [
            (Cost { registers: 51.0, ..BUDGET }, "51 registers, but budgets.txt allows 50"),
            (Cost { waves: 8.0, ..BUDGET }, "8 waves, but budgets.txt asks for 10"),
            (
                Cost { vector: 7001.0, ..BUDGET },
                "7001 vector instructions a wave, but budgets.txt allows 7000",
            ),
            (
                Cost { scratch_lines: 0.1, ..BUDGET },
                "0.1 scratch lines a ray, but budgets.txt allows 0",
            ),
            (Cost { atomics: 1.0, ..BUDGET }, "1 atomics a ray, but budgets.txt allows 0.5"),
        ] {
            assert_eq!(cost.overruns(BUDGET), [overrun]);
        }
    }

    #[test]
    fn comments_and_blank_lines_are_skipped() {
        let budgets = parse("# workload\n\nmesh/any  50 10 7000 0 0.5\n").unwrap();
        assert_eq!(budgets, [("mesh/any".parse().unwrap(), BUDGET)]);
        committed().unwrap();
    }

    #[test]
    fn a_bad_line_is_refused_by_its_number() {
        for line in ["mesh 50", "mesh 50 10 7,000 0 0", "mesh 1 1 1 1 1 1", "cube 1 1 1 1 1"] {
            let error = parse(&format!("rects 1 1 1 1 1\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("budgets.txt, line 2"), "{error}");
        }
        assert!(parse("# nothing").is_err());
    }
}
