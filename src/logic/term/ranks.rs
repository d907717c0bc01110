//! Terms about the numbers of the processes.

use super::{Args, Meaning, Node, Sort, Term, Terms};

impl Terms {
    pub fn rank(&mut self, process: Term) -> Term {
        let is_first = !self.has_ranks();
        let args = Args::from_slice(&[process]);
        let rank = self.apply_shared("rank", args, Sort::Int, Meaning::Rank);
        // A proof may count up to any process, and can name only the functions of its query.
        if is_first {
            let any = self.var(0);
            self.ranked_up_to(any);
        }
        rank
    }

    /// How many processes have a rank of at most that of `process`.
    pub fn ranked_up_to(&mut self, process: Term) -> Term {
        let [last, other] = [0, 1].map(|at| {
            let var = self.var(at);
            self.rank(var)
        });
        let member = self.at_most(other, last);
        let args = Args::from_slice(&[process]);
        self.apply_shared("size", args, Sort::Int, Meaning::Size(member))
    }

    /// Whether some term may tell the processes apart by their numbers.
    pub fn has_ranks(&self) -> bool {
        self.shared.contains_key(&(1, Meaning::Rank))
    }

    /// The process whose rank `term` is.
    pub fn ranked(&self, term: Term) -> Option<Term> {
        match self.node(term) {
            Node::Apply(func, args) if self.function(*func).meaning == Meaning::Rank => {
                Some(args[0])
            }
            _ => None,
        }
    }

    /// If the size counts the processes up to some rank, or else all the others: that rank, and
    /// whether it is the others.
    pub fn bound_on_ranks(&mut self, size: Term) -> Option<(Term, bool)> {
        let (func, args) = self.application(size);
        let (args, member) = (args.clone(), self.function(func).meaning.terms()[0]);
        let (member, is_denied) = match *self.node(member) {
            Node::Not(inner) => (inner, true),
            _ => (member, false),
        };
        let Node::AtMost(left, right) = *self.node(member) else {
            return None;
        };
        let (bound, is_complement) = match [left, right].map(|it| self.is_rank_of(it, args.len())) {
            [true, false] => (right, is_denied),
            [false, true] => (self.offset(left, -1), !is_denied),
            _ => return None,
        };
        (self.scope(bound) <= args.len()).then(|| (self.substitute(bound, &args), is_complement))
    }

    /// The one rank that a conjunct of this existential or choice allows its process.
    pub fn rank_asked_for(&mut self, application: Term) -> Option<Term> {
        let (func, args) = self.application(application);
        let (args, member) = (args.clone(), *self.function(func).meaning.terms().first()?);
        let sides = self
            .conjuncts(member)
            .into_iter()
            .flat_map(|it| match *self.node(it) {
                Node::Equal(left, right) => vec![(left, right), (right, left)],
                _ => Vec::new(),
            });
        let mut asked = sides.filter(|(rank, _)| self.is_rank_of(*rank, args.len()));
        let (_, number) = asked.find(|(_, number)| self.scope(*number) <= args.len())?;
        Some(self.substitute(number, &args))
    }

    fn is_rank_of(&self, term: Term, variable: usize) -> bool {
        let ranked = self.ranked(term).map(|process| self.node(process));
        ranked == Some(&Node::Var(variable, Sort::Proc))
    }
}
