//! What each name in a file refers to. It reads the syntax tree, so it works on a file with errors.

use rustc_hash::FxHashMap;

use crate::lang::Span;
use crate::lang::syntax::{
    Declaration, DeclarationKind as K, Expr, ExprKind, File, Guard, Hint, Name, Stmt, StmtKind,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Parameter,
    Variable,
    Constant,
    Definition,
    Certificate,
    Type,
    Round,
    Property,
    Field,
    Message,
    Bound,
}

pub(super) struct Symbol {
    pub name: Name,
    pub kind: Kind,
    /// The text that introduces it.
    pub declaration: Span,
    /// Where a bound name or a field is visible.
    pub scope: Option<Span>,
    /// The round whose fields it has, as a message or a certificate.
    pub round: Option<usize>,
}

#[derive(Default)]
pub(super) struct Names {
    pub symbols: Vec<Symbol>,
    /// In the order of the file, each with a position among the symbols.
    pub uses: Vec<(Span, usize)>,
    /// By round, with their labels.
    pub fields: Vec<Vec<(String, usize)>>,
}

struct Resolver<'a> {
    text: &'a str,
    names: Names,
    /// By the kind that stands for their namespace.
    globals: FxHashMap<(Kind, &'a str), usize>,
    locals: Vec<usize>,
    round: Option<usize>,
}

impl Names {
    pub fn of(file: &File, text: &str) -> Self {
        let mut resolver = Resolver {
            text,
            names: Self::default(),
            globals: FxHashMap::default(),
            locals: Vec::new(),
            round: None,
        };
        for pass in [
            Resolver::declare,
            Resolver::link,
            Resolver::declare_fields,
            Resolver::visit,
        ] {
            file.declarations
                .iter()
                .for_each(|it| pass(&mut resolver, it));
        }
        let mut names = resolver.names;
        names.uses.sort_by_key(|(span, _)| span.start);
        names.uses.dedup_by_key(|(span, _)| *span);
        names
    }

    pub fn at(&self, offset: usize) -> Option<(Span, usize)> {
        let mut uses = self.uses.iter().copied();
        uses.rfind(|(span, _)| (span.start..=span.end).contains(&offset))
    }

    pub fn uses_of(&self, symbol: usize) -> impl Iterator<Item = Span> {
        let uses = self.uses.iter().filter(move |(_, it)| *it == symbol);
        uses.map(|(span, _)| *span)
    }
}

impl<'a> Resolver<'a> {
    fn add(&mut self, name: &Name, kind: Kind, declaration: Span, scope: Option<Span>) -> usize {
        self.names.uses.push((name.span, self.names.symbols.len()));
        self.names.symbols.push(Symbol {
            name: name.clone(),
            kind,
            declaration,
            scope,
            round: None,
        });
        self.names.symbols.len() - 1
    }

    fn declare(&mut self, declaration: &'a Declaration) {
        let mut add = |name: &'a Name, kind, spaces: &[Kind]| {
            let symbol = self.add(name, kind, declaration.span, None);
            let keys = spaces.iter().map(|space| (*space, name.text.as_str()));
            self.globals.extend(keys.map(|key| (key, symbol)));
            symbol
        };
        let terms = &[Kind::Variable];
        match &declaration.kind {
            K::Params(names, _) => names
                .iter()
                .for_each(|it| _ = add(it, Kind::Parameter, terms)),
            K::Var(name, ..) => _ = add(name, Kind::Variable, terms),
            K::Def(name, ..) => _ = add(name, Kind::Definition, terms),
            K::Property(name, _) => _ = add(name, Kind::Property, &[Kind::Property]),
            K::Certificate(name, ..) => {
                _ = add(name, Kind::Certificate, &[Kind::Variable, Kind::Type])
            }
            K::Enum(name, constants) => {
                add(name, Kind::Type, &[Kind::Type]);
                constants
                    .iter()
                    .for_each(|it| _ = add(it, Kind::Constant, terms));
            }
            K::Round(name, ..) => {
                let symbol = add(name, Kind::Round, &[Kind::Round]);
                self.names.symbols[symbol].round = Some(self.names.fields.len());
                self.names.fields.push(Vec::new());
            }
            _ => {}
        }
    }

    /// A certificate has the fields of its round.
    fn link(&mut self, declaration: &'a Declaration) {
        if let K::Certificate(name, round, _) = &declaration.kind {
            let round = self.refer(Kind::Round, round);
            self.names.symbols[self.globals[&(Kind::Type, &*name.text)]].round = round;
        }
    }

    fn declare_fields(&mut self, declaration: &'a Declaration) {
        match &declaration.kind {
            K::Var(name, ty, _) => {
                let round = self.refer(Kind::Type, &ty.base);
                self.names.symbols[self.globals[&(Kind::Variable, &*name.text)]].round = round;
            }
            K::Round(name, Some(send), _) => {
                let round = self.refer(Kind::Round, name).unwrap_or_default();
                for (label, value) in &send.fields {
                    // A bare name is both the label and the value.
                    let bare = self.term(&label.text).filter(|_| label.span == value.span);
                    let field = bare.unwrap_or_else(|| {
                        self.add(
                            label,
                            Kind::Field,
                            label.span.to(value.span),
                            Some(Span::default()),
                        )
                    });
                    self.names.fields[round].push((label.text.clone(), field));
                }
            }
            _ => {}
        }
    }

    /// Notes the use, and returns the round whose fields it has.
    fn mention(&mut self, span: Span, symbol: Option<usize>) -> Option<usize> {
        self.names.uses.push((span, symbol?));
        self.names.symbols[symbol?].round
    }

    fn refer(&mut self, space: Kind, name: &Name) -> Option<usize> {
        let symbol = self.globals.get(&(space, &*name.text)).copied();
        self.mention(name.span, symbol)
    }

    fn term(&self, name: &str) -> Option<usize> {
        let mut locals = self.locals.iter().copied();
        let local = locals.rfind(|it| self.names.symbols[*it].name.text == name);
        local.or_else(|| self.globals.get(&(Kind::Variable, name)).copied())
    }

    fn bind(&mut self, name: &Name, declaration: Span, scope: Span, round: Option<usize>) {
        let is_message =
            round.is_some() && self.text[name.span.end..declaration.end].ends_with("inbox");
        let kind = if is_message {
            Kind::Message
        } else {
            Kind::Bound
        };
        let symbol = self.add(name, kind, declaration, Some(scope));
        self.names.symbols[symbol].round = round;
        self.locals.push(symbol);
    }

    fn visit(&mut self, declaration: &'a Declaration) {
        let mut formulas = Vec::new();
        (self.round, self.locals) = (None, Vec::new());
        match &declaration.kind {
            K::Params(_, condition) => formulas.extend(condition),
            K::Faults(bounds) => formulas.extend(bounds.iter().map(|(bound, _)| bound)),
            K::Claims(names) => names
                .iter()
                .for_each(|it| _ = self.refer(Kind::Property, it)),
            K::Certificate(.., formula)
            | K::Var(.., formula)
            | K::Assume(formula)
            | K::Initially(formula)
            | K::Property(_, formula) => formulas.push(formula),
            K::Termination(phases) => formulas.extend(phases.iter().map(|(_, it)| it)),
            K::Def(_, parameters, body) => {
                parameters
                    .iter()
                    .for_each(|it| self.bind(it, it.span, body.span, None));
                formulas.push(body);
            }
            K::Round(name, send, body) => {
                self.round = self.refer(Kind::Round, name);
                for send in send.iter() {
                    for (label, value) in &send.fields {
                        let round = self.expr(value);
                        let mut fields = self.names.symbols.iter_mut();
                        let field = fields.find(|it| it.name.span == label.span);
                        field.into_iter().for_each(|it| it.round = round);
                    }
                    formulas.extend(send.target.iter().chain(&send.when));
                }
                self.block(body, declaration.span);
            }
            K::Proof(hints) => {
                for hint in hints {
                    let (Hint::Invariant(it) | Hint::Between(it) | Hint::Locked(_, it)) = hint;
                    if let Hint::Locked(name, _) = hint {
                        self.bind(name, name.span, it.span, None);
                    }
                    self.expr(it);
                    self.locals.clear();
                }
            }
            K::Inputs(..) | K::Coordinator(_) | K::Corruptible | K::Enum(..) => {}
        }
        formulas.into_iter().for_each(|it| _ = self.expr(it));
    }

    /// `around` is what the block is part of.
    fn block(&mut self, statements: &[Stmt], around: Span) {
        let outer = self.locals.len();
        for Stmt { kind, span } in statements {
            match kind {
                StmtKind::Assign(name, value) => {
                    self.refer(Kind::Variable, name);
                    self.expr(value);
                }
                StmtKind::Let(name, value) => {
                    let round = self.expr(value);
                    self.bind(name, *span, span.after().to(around.after()), round);
                }
                StmtKind::If(guard, then, otherwise) => {
                    let before = self.locals.len();
                    match guard {
                        Guard::Condition(condition) => _ = self.expr(condition),
                        Guard::Some(selection, keys) => {
                            let (name, round) = (&selection.name, self.expr(&selection.domain));
                            self.bind(name, name.span.to(selection.domain.span), *span, round);
                            let keys = keys.iter().map(|(_, key)| key);
                            keys.chain(&selection.filter)
                                .for_each(|it| _ = self.expr(it));
                        }
                    }
                    self.block(then, *span);
                    self.locals.truncate(before);
                    self.block(otherwise, *span);
                }
                StmtKind::Either(branches) => branches.iter().for_each(|it| self.block(it, *span)),
                StmtKind::Decide(value) | StmtKind::Wait(value) => _ = self.expr(value),
                StmtKind::Halt => {}
            }
        }
        self.locals.truncate(outer);
    }

    /// Returns the round whose fields its value has, or else its members have.
    fn expr(&mut self, expr: &Expr) -> Option<usize> {
        let (mut rounds, mut domain) = (Vec::new(), expr.span);
        for (bound, child) in expr.children() {
            let outer = self.locals.len();
            for name in bound {
                // One name may be bound in several children.
                let mut symbols = self.names.symbols.iter();
                match symbols.rposition(|it| it.name.span == name.span) {
                    Some(known) => self.locals.push(known),
                    None => self.bind(name, name.span.to(domain), expr.span, rounds[0]),
                }
            }
            rounds.push(self.expr(child));
            self.locals.truncate(outer);
            domain = if rounds.len() == 1 {
                child.span
            } else {
                domain
            };
        }
        match &*expr.kind {
            ExprKind::Name(name) => {
                let written = &self.text[expr.span.start..expr.span.end];
                let is_padding = |it: char| it.is_whitespace() || "()".contains(it);
                let start = expr.span.end - written.trim_start_matches(is_padding).len();
                let end = start + written.trim_matches(is_padding).len();
                let round = self.mention(Span { start, end }, self.term(name));
                round.or(self.round.filter(|_| name == "inbox"))
            }
            ExprKind::Call(name, _) => self.refer(Kind::Variable, name),
            ExprKind::Field(_, label) => {
                let field = match rounds[0] {
                    Some(round) => self.field(&self.names.fields[round], label),
                    None => (self.globals.get(&(Kind::Variable, &*label.text)).copied())
                        .or_else(|| self.field(&self.names.fields.concat(), label)),
                };
                self.mention(label.span, field)
            }
            ExprKind::HeardOf { round, .. } | ExprKind::OfRound(_, round) => {
                self.refer(Kind::Round, round).and(None)
            }
            ExprKind::Subset(_) | ExprKind::Restricted(..) => rounds[0],
            ExprKind::If(..) => rounds[1].or(rounds[2]),
            _ => None,
        }
    }

    fn field(&self, fields: &[(String, usize)], label: &Name) -> Option<usize> {
        let found = fields.iter().find(|(text, _)| *text == label.text);
        found.map(|(_, symbol)| *symbol)
    }
}
