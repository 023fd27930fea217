"""The puzzles that ship with statesearch. They use only its public API, as any plugin does."""
