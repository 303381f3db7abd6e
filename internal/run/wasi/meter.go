package wasi

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Compiled WebAssembly cannot be preempted: a loop that calls nothing outside
// could not be ended, and would stall this process's garbage collector. The
// runtime's remedy leaves the compiled code on every turn of a loop, and Go
// compiles most jumps to such a turn. So the program is rewritten to burn fuel
// instead, and to call sched_yield, where the run can be ended, when it has none.

const (
	header = "\x00asm\x01\x00\x00\x00"

	importSection = 2
	globalSection = 6
	codeSection   = 10

	opBlock, opLoop, opIf, opEnd = 0x02, 0x03, 0x04, 0x0b
	opBranch, opBranchIf         = 0x0c, 0x0d
	opBranchTable                = 0x0e
	opCall, opCallIndirect       = 0x10, 0x11
	opDrop                       = 0x1a
	opLocalGet, opGlobalGet      = 0x20, 0x23
	opGlobalSet                  = 0x24
	opFirstLoad, opLastStore     = 0x28, 0x3e
	opMemorySize, opI64Const     = 0x3f, 0x42
	opI32Const                   = 0x41
	opF32Const, opF64Const       = 0x43, 0x44
	opFirstNumeric               = 0x45
	opLessSigned, opSubtract     = 0x48, 0x6b
	opShiftRight, opLastNumeric  = 0x76, 0xc4
	opPrefix                     = 0xfc
	opMemoryCopy, opMemoryFill   = 10, 11 // after opPrefix

	typeI32, typeNone = 0x7f, 0x40
)

// fullTank is 65,536 as a signed LEB128: the turns of a loop between two yields.
var fullTank = []byte{0x80, 0x80, 0x04}

// A reader reads a module. After its first error it gives zeros.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.data = nil
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.fail(errors.New("it is cut short"))
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

// number reads a LEB128. Of a signed one it gets only the length right.
func (r *reader) number() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.byte()
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

// sized reads bytes that follow their length.
func (r *reader) sized() []byte { return r.take(r.number()) }

func appendSized(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
}

// A meterer rewrites one module.
type meterer struct {
	imports, yield uint64 // the number of imported functions, and the index of sched_yield
	fuel           uint64 // the index of a new global; the next one is scratch

	onLoop, onHostCall, onBulk []byte // the code that is added
}

// meter returns a module that yields regularly, whatever it does.
func meter(module []byte) ([]byte, error) {
	sections, ok := bytes.CutPrefix(module, []byte(header))
	if !ok {
		return nil, errors.New("it is not WebAssembly")
	}
	var m meterer
	out := []byte(header)
	r := &reader{data: sections}
	for len(r.data) > 0 {
		id, content := r.byte(), r.sized()
		section := &reader{data: content}
		switch id {
		case importSection:
			m.readImports(section)
		case globalSection:
			content = m.addGlobals(section)
		case codeSection:
			content = m.rewriteCode(section)
		}
		if section.err != nil {
			return nil, section.err
		}
		out = appendSized(append(out, id), content)
	}
	return out, r.err
}

func (m *meterer) readImports(r *reader) {
	m.imports = r.number()
	m.yield = m.imports
	for i := uint64(0); i < m.imports && r.err == nil; i++ {
		module, name := r.sized(), r.sized()
		if r.byte() != 0 {
			r.fail(errors.New("it imports more than functions"))
		}
		r.number()
		if string(module) == "wasi_snapshot_preview1" && string(name) == "sched_yield" {
			m.yield = i
		}
	}
}

func (m *meterer) addGlobals(r *reader) []byte {
	m.fuel = r.number()
	instruction := func(op byte, index uint64) []byte { return binary.AppendUvarint([]byte{op}, index) }
	getFuel, setFuel := instruction(opGlobalGet, m.fuel), instruction(opGlobalSet, m.fuel)
	getScratch, setScratch := instruction(opGlobalGet, m.fuel+1), instruction(opGlobalSet, m.fuel+1)

	// fuel--; if fuel < 0 { fuel = fullTank; sched_yield() }
	m.onLoop = slices.Concat(
		getFuel, []byte{opI32Const, 1, opSubtract}, setFuel,
		getFuel, []byte{opI32Const, 0, opLessSigned, opIf, typeNone},
		[]byte{opI32Const}, fullTank, setFuel, instruction(opCall, m.yield), []byte{opDrop, opEnd})
	// A call to the host may take long: fuel = 0
	m.onHostCall = slices.Concat([]byte{opI32Const, 0}, setFuel)
	// So may a copy, whose length is on top of the stack: fuel -= length >> 10
	m.onBulk = slices.Concat(setScratch, getScratch,
		getFuel, getScratch, []byte{opI32Const, 10, opShiftRight, opSubtract}, setFuel)

	mutableZero := []byte{typeI32, 1, opI32Const, 0, opEnd}
	return slices.Concat(binary.AppendUvarint(nil, m.fuel+2), r.data, mutableZero, mutableZero)
}

func (m *meterer) rewriteCode(r *reader) []byte {
	if m.onLoop == nil || m.yield == m.imports {
		r.fail(errors.New("it cannot be made to yield"))
	}
	count := r.number()
	out := binary.AppendUvarint(make([]byte, 0, len(r.data)*5/4), count)
	for ; count > 0 && r.err == nil; count-- {
		body := &reader{data: r.sized()}
		out = appendSized(out, m.rewriteBody(body))
		if body.err != nil {
			r.fail(body.err)
		}
	}
	return out
}

func (m *meterer) rewriteBody(r *reader) (out []byte) {
	unwritten := r.data
	// insert adds code where so many bytes of the body are left.
	insert := func(left int, code []byte) {
		read := len(unwritten) - left
		out = append(append(out, unwritten[:read]...), code...)
		unwritten = unwritten[read:]
	}
	for groups := r.number(); groups > 0 && r.err == nil; groups-- { // of locals
		r.number()
		r.byte()
	}
	for len(r.data) > 0 {
		before := len(r.data)
		op, operand := r.instruction()
		isGlobal := op == opGlobalGet || op == opGlobalSet
		switch {
		case op == opLoop:
			insert(len(r.data), m.onLoop)
		case op == opCall && operand < m.imports:
			insert(len(r.data), m.onHostCall)
		case op == opPrefix && operand >= opMemoryCopy:
			insert(before, m.onBulk)
		case isGlobal && operand >= m.fuel:
			r.fail(errors.New("it uses a global that it does not declare"))
		}
	}
	return append(out, unwritten...)
}

// instruction reads one of those that Go's compiler emits, and returns its first operand.
func (r *reader) instruction() (op byte, operand uint64) {
	op = r.byte()
	in := func(first, last byte) bool { return first <= op && op <= last }
	switch {
	case in(opFirstNumeric, opLastNumeric), slices.Contains([]byte{0x00, 0x01, 0x05, opEnd, 0x0f, opDrop, 0x1b}, op):
		// no operand: also unreachable, nop, else, return and select
	case in(opBlock, opIf), in(opBranch, opBranchIf), op == opCall,
		in(opLocalGet, opGlobalSet), in(opMemorySize, opI64Const):
		operand = r.number()
	case op == opCallIndirect, in(opFirstLoad, opLastStore):
		operand = r.number()
		r.number()
	case op == opBranchTable:
		for labels := r.number() + 1; labels > 0 && r.err == nil; labels-- {
			r.number()
		}
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opPrefix:
		operand = r.prefixed()
	default:
		r.fail(fmt.Errorf("it has the unknown instruction %#x", op))
	}
	return op, operand
}

// prefixed reads the rest of an instruction that starts with opPrefix.
func (r *reader) prefixed() uint64 {
	const lastConversion = 7
	op := r.number()
	switch {
	case op == opMemoryCopy:
		r.take(2)
	case op == opMemoryFill:
		r.take(1)
	case op > lastConversion:
		r.fail(fmt.Errorf("it has the unknown instruction %#x %d", opPrefix, op))
	}
	return op
}
