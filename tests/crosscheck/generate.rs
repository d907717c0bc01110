//! Random well-typed algorithms. The idioms of consensus are mixed with arbitrary statements,
//! so that properties often hang on a quorum.

use fastrand::Rng;

use super::case::Family;
use super::expressions::{MODES, Scope, Term, Type, one_of};
use super::faults;

/// A variable, its type as written, and the initial values that it may have.
const VARIABLES: [(&str, Type, &str, &[&str]); 9] = [
    ("vote", Type::Value, "value?", &["none", "none", "input"]),
    ("y", Type::Value, "value", &["input", "0"]),
    ("ts", Type::Int, "int", &["0", "0", "-1", "n - 2"]),
    ("size", Type::Int, "int?", &["none", "0"]),
    ("flag", Type::Bool, "bool", &["false", "false", "input > 0"]),
    ("sure", Type::Bool, "bool?", &["none", "true"]),
    ("leader", Type::Proc, "proc", &["self"]),
    ("friend", Type::Proc, "proc?", &["none"]),
    ("mode", Type::Mode, "Mode", &["idle"]),
];

struct Generator {
    rng: Rng,
    text: String,
    /// `n`, `phase` and the parameter.
    globals: Scope,
    variables: Vec<Term>,
    rounds: Vec<String>,
    coordinated: bool,
    corruptible: bool,
    blocking: bool,
    decides: bool,
    family: Family,
    /// The sets of faulty processes that formulas may name.
    sets: Vec<&'static str>,
    /// The fields of the certificate, if there is one, from the first round's `send` on.
    certified: Option<Vec<Term>>,
}

pub fn text(family: Family, mut rng: Rng) -> String {
    let mut file = Generator {
        text: "algorithm Random\n".into(),
        globals: Scope::default(),
        variables: vec![Term::new("x", Type::Value)],
        rounds: (1..=rng.usize(1..=2) + usize::from(rng.u8(..10) == 0))
            .map(|number| format!("r{number}"))
            .collect(),
        coordinated: rng.u8(..3) == 0,
        corruptible: rng.u8(..8) == 0,
        blocking: rng.u8(..5) == 0,
        decides: rng.u8(..3) != 0,
        family,
        sets: Vec::new(),
        certified: (family == Family::Faulty && rng.u8(..5) < 2).then(Vec::new),
        rng,
    };
    file.header();
    for round in file.rounds.clone() {
        file.round(&round);
    }
    file.environment();
    file.claims();
    file.text
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        let depth = self.text.matches('{').count() - self.text.matches('}').count();
        let indent = "  ".repeat(depth - usize::from(line.as_ref().starts_with('}')));
        self.text += &format!("{indent}{}\n", line.as_ref());
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn header(&mut self) {
        self.globals.terms = vec![Term::new("n", Type::Int), Term::new("phase", Type::Int)];
        let has_param = self.one_in(5);
        if has_param {
            self.line(match self.family {
                Family::Plain => "param k where 0 <= k < n",
                Family::Faulty => "param k where 0 <= k < n/2",
            });
            self.globals.terms.insert(0, Term::new("k", Type::Int));
        }
        if self.family == Family::Faulty && (self.certified.is_none() || !self.one_in(8)) {
            let declaration;
            (declaration, self.sets) = faults::declaration(&mut self.rng, has_param);
            self.line(declaration);
        }
        if self.certified.is_some() {
            let declaration = faults::certificate(&mut self.rng);
            self.line(declaration);
        }
        if self.one_in(3) {
            self.line("inputs 0..1");
        }
        if self.coordinated {
            let kind = one_of(&mut self.rng, &["any", "shared", "rotating"]);
            self.line(format!("coordinator {kind}"));
        }
        if self.corruptible {
            self.line("messages corruptible");
        }
        self.line(format!("type Mode = {}", MODES.join(" | ")));
        self.line("var x: value := input");
        let mut others = VARIABLES;
        let kept = usize::from(self.rng.bool());
        self.rng.shuffle(&mut others[kept..]);
        for &(name, ty, written, initial) in &others[..self.rng.usize(1..=2)] {
            let initial = one_of(&mut self.rng, initial);
            self.line(format!("var {name}: {written} := {initial}"));
            self.variables.push(Term {
                optional: written.ends_with('?'),
                ..Term::new(name, ty)
            });
        }
    }

    fn round(&mut self, name: &str) {
        let mut scope = self.globals.clone();
        scope.terms.push(Term::new("self", Type::Proc));
        if self.one_in(3) {
            scope.terms.push(Term::new("input", Type::Value));
            scope.terms.push(Term::optional("decision", Type::Value));
        }
        if self.coordinated {
            scope.terms.push(Term::new("coord", Type::Proc));
        }
        scope.terms.extend(self.variables.clone());
        self.line(format!("round {name} {{"));
        let (silent, is_first) = (self.certified.is_none() && self.one_in(15), name == "r1");
        let fields = if silent {
            vec![]
        } else {
            self.send(&scope, is_first)
        };
        if let Some(certified) = self.certified.as_mut().filter(|_| is_first) {
            certified.clone_from(&fields);
        }
        scope.message = Some(fields);
        if self.blocking && self.rng.bool() {
            self.wait(&scope);
        }
        self.block(&scope, if self.certified.is_some() { 1 } else { 2 });
        self.acquire(&scope, is_first);
        if self.decides && self.rounds.last().is_some_and(|last| last == name) {
            self.on_quorum(&scope, true);
        }
        self.line("}");
    }

    /// Keeps a certificate from the inbox, and acts on what it says.
    fn acquire(&mut self, scope: &Scope, is_first: bool) {
        let Some(fields) = self.certified.clone() else {
            return;
        };
        let (opening, name) = faults::acquisition(&mut self.rng, scope, &fields, is_first);
        self.line(opening);
        self.line(format!("held := {name}"));
        self.block(&faults::knowing(scope, name, &fields), 0);
        let value = fields
            .iter()
            .find(|it| it.ty == Type::Value && !it.optional);
        if let Some(value) = value.filter(|_| self.decides && self.rng.bool()) {
            self.line(format!("decide {name}.{}", value.text));
        }
        self.line("}");
    }

    fn send(&mut self, scope: &Scope, is_first: bool) -> Vec<Term> {
        let rng = &mut self.rng;
        let mut fields = self.variables.clone();
        rng.shuffle(&mut fields);
        if rng.u8(..4) != 0 {
            fields.sort_by_key(|field| field.ty != Type::Value);
        }
        fields.truncate(match rng.u8(..12) {
            0 => 0,
            1..=4 if !self.corruptible => 2,
            _ => 1,
        });
        let mut written: Vec<_> = fields.iter().map(|field| field.text.clone()).collect();
        if rng.u8(..8) == 0 {
            written.push(format!("ack: {}", scope.formula(rng, 0)));
            fields.push(Term::new("ack", Type::Bool));
        }
        written.extend((self.certified.is_some() && !is_first).then(|| "held".into()));
        let target = scope.expression(rng, Type::Proc, 0);
        let target = target.filter(|target| rng.u8(..if target == "self" { 20 } else { 2 }) == 0);
        let when = match rng.u8(..8) {
            0 | 1 => format!(" when {}", scope.formula(rng, 0)),
            2 if self.coordinated => " when self = coord".into(),
            _ => String::new(),
        };
        let (message, target) = (written.join(", "), target.unwrap_or("all".into()));
        self.line(format!("send ({message}) to {target}{when}"));
        fields
    }

    fn wait(&mut self, scope: &Scope) {
        let mut scope = scope.clone();
        scope.may_suspect = true;
        let rng = &mut self.rng;
        let quorum = format!("count(inbox) {}", scope.threshold(rng));
        let condition = match rng.u8(..5) {
            0 => scope.formula(rng, 2),
            1 => "forall q in procs: q in inbox or suspected(q)".into(),
            2 => format!("{quorum} or suspected(self) and not suspected(self)"),
            _ => quorum,
        };
        self.line(format!("wait {condition}"));
    }

    fn block(&mut self, scope: &Scope, depth: u8) {
        let mut scope = scope.clone();
        for _ in 0..self.rng.u8(1..=2) {
            if self.one_in(8) {
                let ty = [Type::Int, Type::Value, Type::Bool][self.rng.usize(..3)];
                let value = scope.expression(&mut self.rng, ty, 1).unwrap();
                let name = format!("t{}", self.text.lines().count());
                self.line(format!("let {name} := {value}"));
                scope.terms.push(Term::new(name, ty));
            }
            self.statement(&scope, depth);
        }
    }

    fn statement(&mut self, scope: &Scope, depth: u8) {
        let rng = &mut self.rng;
        let (opening, inner) = match rng.u8(..16) {
            0 if self.decides && depth < 2 => {
                let value = scope.fitting(rng, &self.variables[0], 1);
                return self.line(format!("decide {value}"));
            }
            1 if self.blocking => return self.wait(scope),
            _ if depth == 0 => return self.assign(scope),
            2..=4 if scope.binders == 0 => return self.on_quorum(scope, false),
            5..=6 => (format!("if {} {{", scope.formula(rng, 2)), scope.clone()),
            7..=8 => {
                let mut inner = scope.clone();
                inner.has_mail = true;
                (
                    format!("if count(inbox) {} {{", scope.threshold(rng)),
                    inner,
                )
            }
            9..=10 if scope.binders < 2 => {
                let (name, inner) = scope.bind(rng, "inbox");
                let filter = match rng.u8(..4) {
                    0 => String::new(),
                    _ => format!(" where {}", inner.formula(rng, 1)),
                };
                (format!("if some {name} in inbox{filter} {{"), inner)
            }
            11 => ("either {".into(), scope.clone()),
            _ => return self.assign(scope),
        };
        self.line(&opening);
        self.block(&inner, depth - 1);
        let middle = match self.rng.u8(..6) {
            _ if opening == "either {" => "} or {".into(),
            0 | 1 => "} else {".into(),
            2 => format!("}} else if {} {{", scope.formula(&mut self.rng, 1)),
            _ => return self.line("}"),
        };
        self.line(middle);
        self.block(scope, 0);
        self.line("}");
    }

    fn assign(&mut self, scope: &Scope) {
        let target = self.rng.choice(&self.variables).unwrap();
        let value = match target.ty {
            Type::Int if self.rng.u8(..3) == 0 => "phase".into(),
            Type::Value if self.rng.u8(..12) == 0 => "any value".into(),
            _ => scope.fitting(&mut self.rng, target, 1),
        };
        self.line(format!("{} := {value}", target.text));
    }

    /// Adopts or decides what enough messages agree on.
    fn on_quorum(&mut self, scope: &Scope, decide: bool) {
        let fields = scope.message.iter().flatten();
        let fields: Vec<_> = fields.filter(|f| !decide || f.ty == Type::Value).collect();
        let Some(field) = self.rng.choice(fields) else {
            return self.assign(scope);
        };
        let (name, threshold) = (&field.text, scope.threshold(&mut self.rng));
        let held = format!("m.{name}");
        let present = if field.optional && !self.one_in(8) {
            format!("{held} != none and ")
        } else {
            String::new()
        };
        let support = match self.rng.u8(..8) {
            0 => format!("(forall o in inbox: o.{name} = {held}) and count(inbox) {threshold}"),
            1 if self.coordinated => "m.from = coord".into(),
            _ => format!("count(o in inbox where o.{name} = {held}) {threshold}"),
        };
        self.line(format!("if some m in inbox where {present}{support} {{"));
        let targets = self.variables.iter().filter(|v| v.ty == field.ty);
        match self.rng.choice(targets.cloned().collect::<Vec<_>>()) {
            _ if decide => self.line(format!("decide {held}")),
            Some(target) => {
                self.line(format!("{} := {held}", target.text));
                if target.optional && self.rng.bool() {
                    self.line("} else {");
                    self.line(format!("{} := none", target.text));
                }
            }
            None => self.assign(scope),
        }
        self.line("}");
    }

    fn network(&mut self) -> String {
        let rng = &mut self.rng;
        let mut scope = self.globals.clone();
        scope.rounds = self.rounds.clone();
        scope.sets.clone_from(&self.sets);
        if self.coordinated {
            scope.process.push(Term::new("coord", Type::Proc));
        }
        let round = rng.choice(&self.rounds).unwrap();
        let (mine, yours) = (format!("HO({round}, p)"), format!("HO({round}, q)"));
        match rng.u8(..10) {
            _ if self.family == Family::Faulty && rng.bool() => faults::network(rng, round),
            0 => format!("forall p, q in procs: {mine} = {yours}"),
            1 => format!("forall p, q in procs: exists r in {mine}: r in {yours}"),
            2 => format!("forall p in procs: p in {mine}"),
            3 if self.coordinated => format!("forall p in procs: p.coord in {mine}"),
            3..=6 => format!("forall p in procs: count({mine}) {}", scope.threshold(rng)),
            _ => {
                let (name, inner) = scope.bind(rng, "procs");
                let quantifier = one_of(rng, &["forall", "forall", "exists"]);
                format!("{quantifier} {name} in procs: {}", inner.formula(rng, 2))
            }
        }
    }

    fn environment(&mut self) {
        for round in self.rounds.clone() {
            if self.corruptible && !self.one_in(6) {
                let (heard, intact) = (format!("HO({round}, p)"), format!("SHO({round}, p)"));
                let forged = format!("count(q in {heard} where q not in {intact})");
                let most = one_of(&mut self.rng, &["0", "1", "1", "(n - 1)/2"]);
                self.line(format!("assume forall p in procs: {forged} <= {most}"));
            }
        }
        if self.one_in(if self.sets.is_empty() { 3 } else { 2 }) {
            let assumption = self.network();
            self.line(format!("assume {assumption}"));
        }
    }

    fn state_formula(&mut self, scope: &Scope) -> String {
        let rng = &mut self.rng;
        let (p, one) = scope.bind(rng, "procs");
        let variable = rng.choice(&self.variables[1..]).unwrap();
        let (name, optional) = (&variable.text, variable.optional);
        if let Some(fields) = self.certified.as_ref().filter(|_| rng.bool()) {
            return faults::claim_about_certificates(rng, scope, fields);
        }
        match rng.u8(..10) {
            0..=1 if optional => format!(
                "forall p, q in procs: p.{name} = none or q.{name} = none or p.{name} = q.{name}"
            ),
            0..=2 => format!("forall {p} in procs: {}", one.formula(rng, 1)),
            3..=5 => {
                let (q, two) = one.bind(rng, "procs");
                let [a, b, c] = [&two, &two, &two].map(|scope| scope.formula(rng, 0));
                format!("forall {p} in procs: forall {q} in procs: {a} and {b} => {c}")
            }
            6..=7 => {
                let (cause, effect) = (one.formula(rng, 0), one.quorum(rng, 0));
                format!("forall {p} in procs: {cause} => {effect}")
            }
            _ => format!("phase > 1 => {}", scope.formula(rng, 2)),
        }
    }

    fn claims(&mut self) {
        let mut scope = self.globals.clone();
        if self.blocking {
            scope.process.push(Term::new("blocked", Type::Bool));
        }
        if self.text.contains(" crash") {
            scope.process.push(Term::new("crashed", Type::Bool));
        }
        scope.sets.clone_from(&self.sets);
        scope.process.push(Term::new("input", Type::Value));
        if self.decides {
            scope.process.push(Term::optional("decision", Type::Value));
        }
        scope.process.extend(self.variables.clone());
        if self.one_in(10) {
            let (p, one) = scope.bind(&mut self.rng, "procs");
            let (quantifier, condition) = (
                one_of(&mut self.rng, &["forall", "exists"]),
                one.formula(&mut self.rng, 0),
            );
            self.line(format!(
                "assume initially {quantifier} {p} in procs: {p}.input = 1 or {condition}"
            ));
        }
        for number in 0..self.rng.u8(1..=2) {
            let formula = self.state_formula(&scope);
            self.line(format!("property claim{number}: {formula}"));
        }
        if self.decides && self.one_in(4) {
            self.line("termination {");
            for timing in ["eventually", "next", "later"] {
                if timing == "eventually" || self.one_in(3) {
                    let all = |round| format!("count(HO({round}, p)) = n");
                    let all: Vec<_> = self.rounds.iter().map(all).collect();
                    let formula = match self.rng.bool() {
                        true => format!("forall p in procs: {}", all.join(" and ")),
                        false => self.network(),
                    };
                    self.line(format!("{timing} {formula}"));
                }
            }
            self.line("}");
        }
        if self.one_in(3) {
            self.hints(&scope);
        }
    }

    /// They may lie.
    fn hints(&mut self, scope: &Scope) {
        self.line("proof {");
        if self.one_in(3) {
            let invariant = self.state_formula(scope);
            self.line(format!("invariant {invariant}"));
        }
        let locked = match self.rng.u8(..4) {
            0 => self.state_formula(&scope.with(Term::new("v", Type::Value))),
            1 => "forall p in procs: p.x = v".into(),
            _ => format!(
                "count(p in procs where p.x = v) {}",
                scope.threshold(&mut self.rng)
            ),
        };
        self.line(format!("locked v: {locked}"));
        if self.text.contains("later") {
            let between = self.state_formula(scope);
            self.line(format!("between {between}"));
        }
        self.line("}");
    }
}
