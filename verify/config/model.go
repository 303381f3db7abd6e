package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/command"
	"github.com/crossexam/crossexam/providers/gemini"
	"github.com/crossexam/crossexam/providers/openai"
)

func isVendor(kind string) bool { return kind == "openai" || kind == "anthropic" || kind == "gemini" }

func isAgent(kind string) bool { return agents[kind] != nil }

var agents = map[string]func(*command.AgentOptions) *command.Agent{
	"claude": command.Claude, "codex": command.Codex, "gemini-cli": command.Gemini,
}

// modelOf returns the settings of the model in s. One that is named in full still
// gets the price of an alias for it, where that alias is for the same server.
func (c *Config) modelOf(s spec) Model {
	if s.alias != "" {
		return c.Models[s.alias]
	}
	for _, alias := range slices.Sorted(maps.Keys(c.Models)) {
		if m := c.Models[alias]; m.Use == s.kind+":"+s.arg && m.BaseURL == "" && m.Price != nil {
			return Model{Price: m.Price}
		}
	}
	return Model{}
}

func (s spec) price() *providers.Price { return (*providers.Price)(s.model.Price) }

func (c *Config) agentSkeptic(s spec) (panel.Skeptic, error) {
	return agents[s.kind](&command.AgentOptions{Model: s.arg, Price: s.price(), Limits: c.replyLimits()}), nil
}

func (c *Config) modelSkeptic(s spec) (panel.Skeptic, error) {
	cache, err := c.cacheDir()
	if err != nil {
		return nil, err
	}
	return providers.NewSkeptic(s.vendorModel(), &providers.Options{
		Run: s.model.Run, MaxSteps: s.model.MaxSteps, MaxTokens: s.model.MaxTokens, NoSchema: s.model.NoSchema,
		Price: s.price(), CacheDir: cache, Limits: c.replyLimits(),
	}), nil
}

func (s spec) vendorModel() providers.Model {
	m := s.model
	switch s.kind {
	case "openai":
		api := map[string]openai.API{"chat": openai.Chat, "responses": openai.Responses}[strings.ToLower(m.API)]
		return openai.New(s.arg, &openai.Options{BaseURL: m.BaseURL, NoKey: m.NoKey, Effort: m.Effort, API: api})
	case "anthropic":
		return anthropic.New(s.arg, &anthropic.Options{BaseURL: m.BaseURL, NoKey: m.NoKey, Effort: m.Effort})
	}
	return gemini.New(s.arg, &gemini.Options{BaseURL: m.BaseURL, NoKey: m.NoKey, Effort: m.Effort})
}

func (c *Config) cacheDir() (string, error) {
	if !c.Cache || c.CacheDir != "" {
		return c.CacheDir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for the reply cache; set cacheDir: %w", err)
	}
	return filepath.Join(dir, "crossexam", "replies"), nil
}
