/// One thing that a query did. Nodes have the numbers that [`SpatialIndex::nodes`](super::SpatialIndex::nodes) gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// The node passed its test, and the query went in.
    Visited(u32),
    /// The node failed its test, so nothing below it was looked at.
    Pruned(u32),
    /// The item was tested.
    Tested(u32),
    /// The item is an answer, or the best so far. Those of a node that is wholly inside the shape need no test.
    Hit(u32),
}

/// Watches a query. `()` sees nothing and costs nothing, `&mut QueryCost` counts, and `&mut Vec<Step>` records.
pub trait Observer {
    /// Called for each step, in order.
    fn step(&mut self, step: Step);
}

impl Observer for () {
    #[inline(always)]
    fn step(&mut self, _: Step) {}
}

impl<O: Observer + ?Sized> Observer for &mut O {
    #[inline(always)]
    fn step(&mut self, step: Step) {
        (**self).step(step);
    }
}

impl Observer for Vec<Step> {
    fn step(&mut self, step: Step) {
        self.push(step);
    }
}

/// The work that queries did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryCost {
    /// Nodes whose box was tested, whether they were then visited or pruned.
    pub nodes_tested: usize,
    /// Items that were tested. Those accepted with a whole subtree are not.
    pub items_tested: usize,
}

impl Observer for QueryCost {
    #[inline(always)]
    fn step(&mut self, step: Step) {
        match step {
            Step::Visited(_) | Step::Pruned(_) => self.nodes_tested += 1,
            Step::Tested(_) => self.items_tested += 1,
            Step::Hit(_) => {}
        }
    }
}

/// Passes on the steps of a search for candidates, whose hits are for a finer test to report.
pub(super) struct WithoutHits<O>(pub O);

impl<O: Observer> Observer for WithoutHits<O> {
    #[inline(always)]
    fn step(&mut self, step: Step) {
        if !matches!(step, Step::Hit(_)) {
            self.0.step(step);
        }
    }
}

/// Lets a search, and the searches that it starts, report to one observer.
pub(super) struct Shared<'a, O>(pub &'a std::cell::RefCell<O>);

impl<O> Clone for Shared<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for Shared<'_, O> {}

impl<O: Observer> Observer for Shared<'_, O> {
    #[inline(always)]
    fn step(&mut self, step: Step) {
        // Borrowing cannot fail, as an observer starts no search; and with no panic to keep, `()` leaves no code.
        self.0.try_borrow_mut().into_iter().for_each(|mut observer| observer.step(step));
    }
}
