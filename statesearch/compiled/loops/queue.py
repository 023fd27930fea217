"""The host of a priority queue."""

from statesearch.compiled.loops.queue_kernel import RECENT_BUCKETS, Bucket, Cell, Queue
from statesearch.compiled.memory import Memory


class QueueHost:
    def __init__(self, memory: Memory) -> None:
        self.cells, self.heap = (memory.region(1024) for _ in range(2))
        self.queue, self._recent = Queue.new(), Bucket.new(RECENT_BUCKETS)
        self.queue.recent = self._recent
        self.queue.cells, self.queue.heap = Cell.at(self.cells.start), Bucket.at(self.heap.start)

    def make_room(self, pushes: int) -> None:
        queue = self.queue
        self.cells.grow(Cell.size * (queue.cell_count + 2 * pushes + 8))
        self.heap.grow(Bucket.size * (queue.heap_count + pushes + 8))
        queue.cell_room, queue.heap_room = self.cells.size // Cell.size, self.heap.size // Bucket.size
