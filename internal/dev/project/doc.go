// Package project holds no code. Its tests keep the project's promises: the
// exported API only grows, stored files keep opening, imports run one way, and
// the manual's snippets compile.
package project
