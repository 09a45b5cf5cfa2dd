package object

// Derived returns what parse makes of a blob of the batch or of its store, and
// caches it at a cost of growth times the blob's size. Each blob can have one
// such form. A blob that is too large to hold is parsed as an empty one.
func Derived[T any](b *Batch, id ID, growth int, parse func([]byte) T) (T, error) {
	key := cacheKey{owner: b.store.owner, offset: derivedForm, id: id}
	value, ok := b.store.cache.get(key).(T)
	if ok {
		return value, nil
	}
	data, _, err := b.SmallBlob(id)
	if err == nil {
		value = parse(data)
		b.store.cache.put(key, value, growth*len(data))
	}
	return value, err
}
