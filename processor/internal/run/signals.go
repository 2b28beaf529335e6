package run

import (
	"errors"
	"iter"

	"srtscope/schema"
)

// scrapeRow is as much of a row of scrapes.parquet as tells whose it is, and whether it counts.
type scrapeRow struct {
	TimestampNS int64  `parquet:"timestamp_ns"`
	EndpointURL string `parquet:"endpoint_url"`
	Role        string `parquet:"role"`
	Worker      string `parquet:"worker"`
	Rank        *int64 `parquet:"rank"`
	Up          bool   `parquet:"up"`
	Superseded  bool   `parquet:"superseded"`
}

func (s scrapeRow) server() Server {
	return Server{URL: s.EndpointURL, Role: s.Role, Worker: s.Worker, Rank: s.Rank}
}

type serverKey struct {
	url, role, worker string
	rank              int64
}

func (s Server) key() serverKey {
	key := serverKey{url: s.URL, role: s.Role, worker: s.Worker, rank: -1}
	if s.Rank != nil {
		key.rank = *s.Rank
	}
	return key
}

// EachSignalRow visits the rows of signals.parquet that count, in order of time, each with its place among servers.
// Between them it calls failed for each scrape that did.
//
// That table has a row for each successful scrape of a server, in the order of
// scrapes.parquet, which says from which URL it came and whether it was superseded.
func (r *Run) EachSignalRow(servers []Server, visit func(server int, row schema.SignalRow), failed func(server int)) error {
	places := map[serverKey]int{}
	for place, server := range servers {
		places[server.key()] = place
	}

	nextSignals, stop := iter.Pull2(rows[schema.SignalRow](r, schema.SignalsTable))
	defer stop()
	for scrape, err := range rows[scrapeRow](r, schema.ScrapesTable) {
		if err != nil {
			return err
		}
		place, listed := places[scrape.server().key()]
		counts := listed && !scrape.Superseded
		if counts && !scrape.Up {
			failed(place)
		}
		if !scrape.Up || !schema.IsServerRole(scrape.Role) {
			continue
		}

		row, err, found := nextSignals()
		if err != nil {
			return err
		}
		if !found || row.Worker != scrape.Worker {
			return damaged(schema.SignalsTable, errors.New("its rows are not those of "+schema.ScrapesTable))
		}

		if counts {
			visit(place, row)
		}
	}
	return nil
}
